apiVersion: couchbase.com/v1
kind: CouchbaseCluster
metadata:
  name: cb
spec:
  antiAffinity: true
  servers:
    - name: all
      size: 3
      services: [data, index, query]
      pod:
        tolerations:
          - {key: node-role.kubernetes.io/master, operator: Exists, effect: NoSchedule}
