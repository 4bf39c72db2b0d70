kube_network_plugin: cilium
local_path_provisioner_enabled: true
awx_replicas: 1
awx_database_disk: hdd
awx_database_taint: ""
