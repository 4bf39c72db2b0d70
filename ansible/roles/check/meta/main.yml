galaxy_info:
  author: The nodefit project
  description: Stops the play if a pod of the install would have no node
  license: Apache-2.0
  min_ansible_version: "2.9"
allow_duplicates: true
