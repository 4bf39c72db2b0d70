# Goes in front of the installer's playbook. Options come from the role's `nodefit_` variables.
- name: Check that every pod will have a node
  # A play on localhost alone would be skipped under --limit, and one on all alone if the inventory does not parse.
  hosts: all:localhost
  gather_facts: false
  any_errors_fatal: true
  tags: [always, nodefit]
  roles:
    - nodefit.preflight.check
