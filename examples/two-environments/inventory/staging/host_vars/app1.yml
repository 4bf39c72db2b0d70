node_labels:
  disk: hdd
