openshift_node_groups:
  - name: node-config-master-infra
    labels:
      - node-role.kubernetes.io/master=true
      - node-role.kubernetes.io/infra=true
  - name: node-config-compute
    labels:
      - node-role.kubernetes.io/compute=true
      - role=node
