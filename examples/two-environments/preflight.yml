- name: Check that every pod will have a node
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Check the target whose inventory this is
      nodefit.preflight.check:
