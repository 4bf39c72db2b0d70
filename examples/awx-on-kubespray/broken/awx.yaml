apiVersion: awx.ansible.com/v1beta1
kind: AWX
metadata:
  name: awx
  namespace: awx
spec:
  postgres_selector: |
    disk: ssd
  tolerations: |
    - {key: dedicated, value: database, effect: NoSchedule}
