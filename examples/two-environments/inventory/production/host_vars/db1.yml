node_labels:
  disk: ssd
node_taints:
  - dedicated=database:NoSchedule
