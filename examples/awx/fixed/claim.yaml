apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: projects
spec:
  storageClassName: projects
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 2Gi}
