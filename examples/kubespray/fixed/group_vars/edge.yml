node_labels:
  ingress: "true"
node_taints:
  - ingress=true:NoSchedule
