apiVersion: awx.ansible.com/v1beta1
kind: AWX
metadata:
  name: awx
spec:
  postgres_storage_class: database
  projects_persistence: true
  projects_existing_claim: projects
