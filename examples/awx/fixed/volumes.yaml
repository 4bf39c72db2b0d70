apiVersion: v1
kind: PersistentVolume
metadata:
  name: database
spec:
  storageClassName: database
  capacity: {storage: 10Gi}
  accessModes: [ReadWriteOnce]
  local: {path: /srv/database}
  nodeAffinity:
    required:
      nodeSelectorTerms:
        - matchExpressions:
            - key: kubernetes.io/hostname
              operator: In
              values: [dev-awx-01]
---
apiVersion: v1
kind: PersistentVolume
metadata:
  name: projects
spec:
  storageClassName: projects
  capacity: {storage: 2Gi}
  accessModes: [ReadWriteMany]
  local: {path: /srv/projects}
  nodeAffinity:
    required:
      nodeSelectorTerms:
        - matchExpressions:
            - key: kubernetes.io/hostname
              operator: In
              values: [dev-awx-01]
