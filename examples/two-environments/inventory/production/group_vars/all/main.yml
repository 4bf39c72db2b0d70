kube_network_plugin: cilium
local_path_provisioner_enabled: true
awx_replicas: 2
awx_database_disk: ssd
awx_database_taint: database
