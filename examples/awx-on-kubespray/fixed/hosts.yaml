all:
  children:
    kube_control_plane:
      hosts:
        control1:
    etcd:
      hosts:
        control1:
    kube_node:
      hosts:
        app1:
        app2:
        db1:
          node_labels: {disk: ssd}
          node_taints: ["dedicated=database:NoSchedule"]
