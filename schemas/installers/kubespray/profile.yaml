# What Kubespray 2.12 to 2.31 deploys with cluster.yml.
# Read from the last tag of each release. The format is in docs/installer-profiles.md.

made-groups:
  - [kube_control_plane, [kube-master]]
  - [kube_node, [kube-node]]
  - [calico_rr, [calico-rr]]
  - [k8s_cluster, [kube_control_plane, kube_node, calico_rr, k8s-cluster]]
other-groups: [bastion, no_floating, no-floating, calico-rr]
roles:
  masters: [kube_control_plane]
  nodes: [kube_control_plane, kube_node, calico_rr, k8s_cluster]
  others: [etcd]
words:
  first-master: the first host of the control plane
  node-home: "[kube_node]"
  variable-home: the variables of the group `k8s_cluster`
  uncordon: uncordon a node that matches
facts: [ip, access_ip, main_ip, kube_version, host_architecture, image_arch]
assertion-switches: [ignore_assert_errors]

# Only here to be named: conditions and forms that several entries share.
shared:
  - &coredns [{is: [dns_mode, [coredns, coredns_dual]]}, deploy_coredns]
  - &second-coredns [{is: [dns_mode, [coredns_dual]]}, deploy_coredns]
  - &calico {is: [kube_network_plugin, [calico]]}
  - &cilium {is: [kube_network_plugin, [cilium]]}
  - &with-cilium {any: [*cilium, [{since: "2.14"}, cilium_deploy_additionally]]}
  - &hubble [{since: "2.16"}, *with-cilium, cilium_enable_hubble, {any: [{since: "2.28"}, cilium_hubble_install]}]
  - &canal [{before: "2.22"}, {is: [kube_network_plugin, [canal]]}]
  - &policy-controller
    - {any: [*calico, *canal]}
    - {any: [enable_network_policy, [{before: "2.21"}, *canal]]}
    - {any: [{since: "2.21"}, {before: "2.20"}, {not: {is: [calico_datastore, [kdd]]}}]}
  - &kube-ovn {is: [kube_network_plugin, [kube-ovn]]}
  - &metallb [{since: "2.14"}, metallb_enabled]
  - &nfd [{since: "2.25"}, node_feature_discovery_enabled]
  - &external-cloud [{since: "2.13"}, {is: [cloud_provider, [external]]}]
  - &linux-label {kubernetes.io/os: linux}
  - &linux [{fixed: *linux-label}]
  - &on-control-plane
    pick:
      - {if: {since: "2.18"}, use: [{fixed: {node-role.kubernetes.io/control-plane: ""}}]}
      # By then the label goes by the version of Kubernetes, and both mark the same nodes.
      - {use: [{fixed: {node-role.kubernetes.io/master: ""}}]}
  - &master {key: node-role.kubernetes.io/master, effect: NoSchedule}
  - &control {key: node-role.kubernetes.io/control-plane, effect: NoSchedule}
  - &control-plane-list
    pick: [{if: {since: "2.24"}, use: [*control]}, {if: {since: "2.16"}, use: [*master, *control]}, {use: [*master]}]
  - &control-plane {fixed: *control-plane-list}
  - &both-roles {fixed: [*master, *control]}
  - &everything {fixed: [{operator: Exists}]}
  - &any-no-schedule {fixed: [{operator: Exists, effect: NoSchedule}]}
  - &deployment {kind: Deployment, namespace: kube-system}
  - &daemons {kind: DaemonSet, namespace: kube-system, replicas: every-node}
  - &resources
    when: {given: $each}
    cpu: {fixed: "{{ ($each.requests | default({})).cpu | default(($each.limits | default({})).cpu | default('')) }}"}
    memory: {fixed: "{{ ($each.requests | default({})).memory | default(($each.limits | default({})).memory | default('')) }}"}

# Conditions that the code which labels and taints nodes asks for by name.
behaviours:
  master-taint: {before: "2.23"}
  control-plane-taint: {since: "2.21"}
  kubelet-taints: {before: "2.25"}
  named-by-the-cloud: [{before: "2.27"}, {is: [cloud_provider, [aws]]}]
  dns-fits-one-node: {since: "2.17"}
  bare-flags: {since: "2.19"}
  masters-asserted: []
  daemons-ignore-projects: []

variables:
  # Nodes
  kube_version: {}
  node_labels: {per-host: true}
  node_taints: {per-host: true}
  kube_override_hostname: {per-host: true}
  cloud_provider: {per-host: true}
  nvidia_gpu_nodes: {per-host: true}
  nvidia_accelerator_enabled: {per-host: true}

  # What the kubelet and static pods keep
  kube_reserved: {per-host: true}
  system_reserved: {per-host: true}
  kube_cpu_reserved: {per-host: true, default: 100m}
  kube_memory_reserved: {per-host: true, default: &small-reserve {pick: [{if: {since: "2.15"}, use: 256Mi}, {use: 256M}]}}
  kube_master_cpu_reserved: {per-host: true, default: 200m}
  kube_master_memory_reserved: {per-host: true, default: &large-reserve {pick: [{if: {since: "2.15"}, use: 512Mi}, {use: 512M}]}}
  system_cpu_reserved: {per-host: true, default: 500m}
  system_memory_reserved: {per-host: true, default: *large-reserve}
  system_master_cpu_reserved: {per-host: true, default: 250m}
  system_master_memory_reserved: {per-host: true, default: *small-reserve}
  eviction_hard: {per-host: true}
  eviction_hard.memory: {inside: [eviction_hard, memory.available]}
  eviction_hard_control_plane: {per-host: true}
  eviction_hard_control_plane.memory: {inside: [eviction_hard_control_plane, memory.available]}
  kubelet_max_pods: {per-host: true, default: 110}
  kubelet_config_extra_args: {per-host: true}
  kubelet_config_extra_args.maxPods: {inside: [kubelet_config_extra_args, maxPods]}
  kubelet_node_config_extra_args: {per-host: true}
  kubelet_custom_flags: {per-host: true}
  kubelet_node_custom_flags: {per-host: true}
  loadbalancer_apiserver_cpu_requests: {per-host: true, default: 25m}
  loadbalancer_apiserver_memory_requests: {per-host: true, default: 32M}

  kube_apiserver_admission_plugins_podnodeselector_default_node_selector: {form: text}

  # The network
  kube_network_plugin: {default: calico, is-switch: true}
  enable_network_policy: {default: true}
  calico_datastore: {default: {pick: [{if: {since: "2.15"}, use: kdd}, {use: etcd}]}}
  calico_ds_nodeselector: &line {form: yaml-line, read: {since: "2.17"}, default: *linux-label}
  calico_policy_controller_deployment_nodeselector: *line
  policy_controller_extra_tolerations: {read: {since: "2.18"}}
  typha_enabled: {}
  typha_replicas: {}
  cilium_operator_replicas: {read: {since: "2.20"}, default: {pick: [{if: {since: "2.20"}, use: 2}]}}
  cilium_operator_tolerations: {read: {since: "2.28"}, default: [{operator: Exists}]}
  cilium_enable_hubble_ui: {read: {since: "2.27"}, default: true}
  kube_ovn_central_hosts: {default: "{{ groups['kube_control_plane'] }}"}
  kube_ovn_central_replics: {read: {since: "2.19"}}
  kube_ovn_controller_replics: {read: {since: "2.19"}, default: {pick: [{if: {before: "2.15"}, use: 2}]}}

  # DNS
  dns_mode: {default: coredns}
  deploy_coredns: {read: {since: "2.28"}, default: true}
  enable_dns_autoscaler: {read: {since: "2.24"}, default: true}
  enable_nodelocaldns: {default: true}
  dns_min_replicas: {}
  dns_nodes_per_replica: {}
  dns_prevent_single_point_failure: {}
  coredns_replicas: {default: 2}
  coredns_affinity: {read: {since: "2.29"}}
  coredns_deployment_nodeselector: *line
  nodelocaldns_ds_nodeselector: *line
  dns_autoscaler_extra_tolerations: {read: {since: "2.18"}}
  dns_autoscaler_affinity: {read: {since: "2.28"}}

  # Add-ons
  metrics_server_replicas: {read: {since: "2.21"}}
  metrics_server_nodeselector: {form: yaml, read: {since: "2.22"}}
  metrics_server_extra_tolerations: {read: {since: "2.22"}}
  metrics_server_extra_affinity: {read: {since: "2.22"}}
  metrics_server_container_port: {default: {pick: [{if: {since: "2.22"}, use: 10250}, {use: 4443}]}}
  cert_manager_namespace: {default: cert-manager}
  cert_manager_nodeselector: {form: yaml, read: {since: "2.19"}}
  cert_manager_tolerations: {read: {since: "2.19"}}
  cert_manager_affinity: {read: {since: "2.19"}}
  ingress_nginx_namespace: {default: ingress-nginx}
  ingress_nginx_nodeselector: {form: yaml, default: *linux-label}
  ingress_nginx_insecure_port: {default: 80}
  ingress_nginx_secure_port: {default: 443}
  ingress_nginx_metrics_port: {read: {since: "2.14"}, default: {pick: [{if: {since: "2.14"}, use: 10254}]}}
  alb_ingress_controller_namespace: &system {default: kube-system}
  metallb_namespace: {default: metallb-system}
  metallb_speaker_enabled: {read: {since: "2.16"}, default: true}
  metallb_controller_nodeselector: {form: yaml, read: {since: "2.17"}, default: *linux-label}
  metallb_speaker_nodeselector: {form: yaml, read: {since: "2.16"}, default: *linux-label}
  metallb_controller_tolerations: {read: {since: "2.16"}}
  metallb_speaker_tolerations: {read: {since: "2.16"}, default: *control-plane-list}
  metallb_config.controller.nodeselector: {form: yaml, inside: [metallb_config, controller, nodeselector]}
  metallb_config.controller.tolerations: {inside: [metallb_config, controller, tolerations]}
  metallb_config.speaker.nodeselector: {form: yaml, inside: [metallb_config, speaker, nodeselector]}
  metallb_config.speaker.tolerations: {inside: [metallb_config, speaker, tolerations]}
  dashboard_enabled: {default: {pick: [{if: {before: "2.15"}, use: true}]}}
  dashboard_namespace: *system
  dashboard_master_toleration: {default: true}
  netcheck_namespace: {default: default}
  argocd_namespace: {default: argocd}
  kubelet_csr_approver_enabled: {fallbacks: [kubelet_rotate_server_certificates]}
  kubelet_csr_approver_namespace: *system
  kubelet_csr_approver_values.replicas: {inside: [kubelet_csr_approver_values, replicas], default: 2}
  scheduler_plugins_namespace: {default: scheduler-plugins}
  node_feature_discovery_namespace: {default: node-feature-discovery}

  # Storage and clouds
  registry_namespace: *system
  local_path_provisioner_namespace: {default: local-path-storage}
  local_path_provisioner_is_default_storageclass: {default: true}
  local_volume_provisioner_namespace: *system
  local_volume_provisioner_tolerations: {read: {since: "2.19"}}
  cephfs_provisioner_namespace: {default: cephfs-provisioner}
  rbd_provisioner_namespace: {default: rbd-provisioner}
  snapshot_controller_namespace: *system
  vsphere_csi_namespace: *system
  external_cloud_provider: {is-switch: true}
  azure_csi_controller_replicas: {default: {pick: [{if: {since: "2.19"}, use: 2}]}}
  azure_csi_controller_affinity: {read: {since: "2.19"}}
  azure_csi_node_affinity: {read: {since: "2.19"}}
  vsphere_csi_node_affinity: {read: {since: "2.20"}}
  cinder_tolerations: {read: {since: "2.18"}}

  # Requests. An empty value or 0 removes one, so the defaults are here and not in a source's `else`.
  calico_node_cpu_requests: {default: &agent-cpu {pick: [{if: *canal, use: 50m}, {use: 150m}]}}
  calico_node_memory_requests: {default: 64M}
  flannel_cpu_requests: {default: *agent-cpu}
  flannel_memory_requests: {default: 64M}
  calico_policy_controller_cpu_requests: {default: 30m}
  calico_policy_controller_memory_requests: {default: 64M}
  cilium_cpu_requests: {default: 100m}
  # While an init container asks for more than the agent, the pod does.
  cilium_memory_requests: {default: {pick: [{if: [{since: "2.14"}, {before: "2.28"}], use: 100Mi}, {use: 64M}]}}
  kube_ovn_db_cpu_request: {default: {pick: [{if: {since: "2.15.1"}, use: 500m}, {use: 200m}]}}
  kube_ovn_db_memory_request: {default: &ovn-memory {pick: [{if: {since: "2.15.1"}, use: 200Mi}, {use: 300Mi}]}}
  kube_ovn_node_cpu_request: {default: {pick: [{if: {since: "2.15.1"}, use: 200m}, {use: 100m}]}}
  kube_ovn_node_memory_request: {default: *ovn-memory}
  kube_ovn_dpdk_node_cpu_request: {default: 1000m}
  kube_ovn_dpdk_node_memory_request: {default: 2Gi}
  kube_ovn_pinger_cpu_request: {default: 100m}
  kube_ovn_pinger_memory_request: {default: *ovn-memory}
  kube_ovn_controller_cpu_request: {default: 200m}
  kube_ovn_controller_memory_request: {default: 200Mi}
  kube_ovn_cni_server_cpu_request: {default: 200m}
  kube_ovn_cni_server_memory_request: {default: 200Mi}
  kube_ovn_monitor_cpu_request: {default: {pick: [{if: {since: "2.17"}, use: 200m}, {use: 500m}]}}
  kube_ovn_monitor_memory_request: {default: {pick: [{if: {since: "2.17"}, use: 200Mi}, {use: 300Mi}]}}
  dns_cpu_requests: {default: 100m}
  dns_memory_requests: {default: 70Mi}
  dns_autoscaler_cpu_requests: {read: {since: "2.13"}, default: 20m}
  dns_autoscaler_memory_requests: {read: {since: "2.13"}, default: 10Mi}
  nodelocaldns_cpu_requests: {default: 100m}
  nodelocaldns_memory_requests:
    read: {since: "2.17"}
    fallbacks: {pick: [{if: {before: "2.17"}, use: [nodelocaldnsdns_memory_requests]}]}
    default: 70Mi
  netchecker_server_cpu_requests: {default: 50m}
  netchecker_server_memory_requests: {default: 64M}
  netchecker_etcd_cpu_requests: {default: 100m}
  netchecker_etcd_memory_requests: {default: 128M}
  netchecker_agent_cpu_requests: {default: 15m}
  netchecker_agent_memory_requests: {default: 64M}
  dashboard_cpu_requests: {default: 50m}
  dashboard_memory_requests: {default: 64M}
  metrics_server_requests_cpu: {default: {pick: [{if: {since: "2.17"}, use: 100m}, {use: 43m}]}}
  metrics_server_requests_memory: {default: {pick: [{if: {since: "2.17"}, use: 200Mi}, {use: 55Mi}]}}
  addon_resizer_requests_cpu: {default: {pick: [{if: {since: "2.17"}, use: 40m}, {use: 5m}]}}
  addon_resizer_requests_memory: {default: {pick: [{if: {since: "2.17"}, use: 25Mi}, {use: 50Mi}]}}
  metallb_limits_cpu: {default: 100m}
  metallb_limits_mem: {default: 100Mi}
  nvidia_gpu_device_plugin_memory: {default: 30Mi}

# Before 2.27 the API server is not told of the file that holds this selector, unless a list of the role's is overridden.
default-project:
  pick:
    - if:
        - {set: kube_apiserver_admission_plugins_podnodeselector_default_node_selector}
        - kube_apiserver_admission_control_config_file
        - {has: [kube_apiserver_enable_admission_plugins, PodNodeSelector]}
        - any:
            - {since: "2.27"}
            - [{since: "2.24"}, {has: [kube_apiserver_admission_plugins_needs_configuration, PodNodeSelector]}]
      use: {variable: kube_apiserver_admission_plugins_podnodeselector_default_node_selector}

reserved:
  # From 2.21 to 2.25 the kubelet's share needs its flag, as the system's does up to 2.26. Up to 2.26 the control plane has its own variables.
  - when:
      - &kube-reserves
        - {any: [{before: "2.21"}, {since: "2.26"}, kube_reserved]}
        - {not: {has: [kubelet_config_extra_args, kubeReserved]}}
      - &own-reserve [{before: "2.27"}, &in-control-plane "'kube_control_plane' in group_names"]
    cpu: {from: [kube_master_cpu_reserved]}
    memory: {from: [kube_master_memory_reserved]}
  - {when: [*kube-reserves, {not: *own-reserve}], cpu: {from: [kube_cpu_reserved]}, memory: {from: [kube_memory_reserved]}}
  - when:
      - &system-reserves [{any: [{since: "2.27"}, system_reserved]}, {not: {has: [kubelet_config_extra_args, systemReserved]}}]
      - *own-reserve
    cpu: {from: [system_master_cpu_reserved]}
    memory: {from: [system_master_memory_reserved]}
  - {when: [*system-reserves, {not: *own-reserve}], cpu: {from: [system_cpu_reserved]}, memory: {from: [system_memory_reserved]}}

  # Any threshold of the user's replaces all the kubelet's own.
  - when: {not: {has: [kubelet_config_extra_args, evictionHard]}}
    memory:
      from:
        pick:
          - {if: &own-eviction [{since: "2.19"}, *own-reserve, {given: eviction_hard_control_plane}], use: [eviction_hard_control_plane.memory]}
          - {if: &eviction [{since: "2.19"}, {not: *own-reserve}, {given: eviction_hard}], use: [eviction_hard.memory]}
      else: {pick: [{if: {not: {any: [*own-eviction, *eviction]}}, use: 100Mi}]}

  # kubeadm's API server (250m), controller manager (200m) and scheduler (100m); its etcd, from Kubernetes 1.20.
  - {when: *in-control-plane, cpu: {fixed: 550m}}
  - when: [{since: "2.16"}, *in-control-plane, {any: [etcd_kubeadm_enabled, {is: [etcd_deployment_type, [kubeadm]]}]}]
    cpu: {fixed: 100m}
    memory: {fixed: 100Mi}

  # The proxy to the API servers.
  - when:
      - loadbalancer_apiserver_localhost | default(loadbalancer_apiserver is not defined) | bool
      - any:
          - {not: *in-control-plane}
          - [{since: "2.18"}, "kube_apiserver_bind_address | default('::') not in ['::', '0.0.0.0']"]
    cpu: {from: [loadbalancer_apiserver_cpu_requests]}
    memory: {from: [loadbalancer_apiserver_memory_requests]}

most-pods:
  from:
    pick:
      - if:
          any:
            - {has: [kubelet_custom_flags, max-pods]}
            - {has: [kubelet_node_custom_flags, max-pods]}
            - {has: [kubelet_node_config_extra_args, maxPods]}
        use: []
      - {use: [kubelet_config_extra_args.maxPods, kubelet_max_pods]}

# In the order in which the playbook installs them. Neighbours with one id are the parts of one add-on.
components:
  - <<: *daemons
    id: calico-node
    title: Calico's agent
    when: *calico
    selector: [{variable: calico_ds_nodeselector}]
    tolerations: [*everything]
    requests: [&calico-node {cpu: {from: [calico_node_cpu_requests]}, memory: {from: [calico_node_memory_requests]}}]

  - <<: *deployment
    id: calico-typha
    title: Calico's Typha
    when: [*calico, typha_enabled]
    selector: *linux
    tolerations: [*control-plane]
    replicas-variable: typha_replicas
    ports: [5473]

  - <<: *deployment
    id: calico-apiserver
    title: Calico's API server
    namespace: calico-apiserver
    when: [{since: "2.19"}, *calico, calico_apiserver_enabled]
    selector: *linux
    tolerations: [*control-plane]

  - <<: *daemons
    id: cilium
    title: Cilium's agent
    when: *with-cilium
    tolerations: [*everything]
    requests:
      - when:
          - {any: [{before: "2.28"}, {since: "2.31"}]}
          - &usual-cilium {not: {any: [{has: [cilium_extra_values, resources]}, {has: [cilium_install_extra_flags, resources]}]}}
        cpu: {from: [cilium_cpu_requests]}
        memory: {from: [cilium_memory_requests]}
      # In between, the variables do not reach the chart, which has a request only for an init container.
      - {when: [{since: "2.28"}, {before: "2.31"}, *usual-cilium], cpu: {fixed: 100m}, memory: {fixed: 10Mi}}

  - <<: *deployment
    id: cilium-operator
    title: Cilium's operator
    when: *with-cilium
    unknown:
      pick: [{if: [{since: "2.29"}, {has: [cilium_extra_values, operator]}], use: "`cilium_extra_values` may change it"}]
    pod-labels: {io.cilium/app: operator}
    tolerations: {pick: [{if: {since: "2.14"}, use: [{from: [cilium_operator_tolerations]}]}]}
    apart: {since: "2.14"}
    replicas-variable: cilium_operator_replicas

  # The relay must be beside a Cilium agent, and every node has one.
  - &hubble-relay
    <<: *deployment
    id: hubble-relay
    title: Hubble's relay
    when: *hubble
    unknown:
      pick:
        - if: [{since: "2.29"}, {any: [{has: [cilium_extra_values, hubble]}, {has: [cilium_install_extra_flags, hubble]}]}]
          use: "`cilium_extra_values` or `cilium_install_extra_flags` may change it"
    selector: &linux-from-2-28 {pick: [{if: {since: "2.28"}, use: *linux}]}
  - {<<: *hubble-relay, id: hubble-ui, title: Hubble's UI, when: [*hubble, cilium_enable_hubble_ui]}

  - &canal-node
    <<: *daemons
    id: canal
    title: Canal
    name: canal-node
    when: [{before: "2.20"}, *canal]
    tolerations: [*everything]
    requests: [*calico-node, &flannel {cpu: {from: [flannel_cpu_requests]}, memory: {from: [flannel_memory_requests]}}]
  - {<<: *canal-node, name: canal, when: [{since: "2.20"}, *canal], selector: *linux, requests: [*calico-node]}

  - <<: *daemons
    id: flannel
    title: Flannel
    name: kube-flannel
    when: {is: [kube_network_plugin, [flannel]]}
    tolerations: [*everything]
    requests: [*flannel]

  - <<: *daemons
    id: weave
    title: Weave
    name: weave-net
    when: [{before: "2.29"}, {is: [kube_network_plugin, [weave]]}]
    tolerations: [*everything]
    requests: [&weave {cpu: {fixed: {pick: [{if: {since: "2.14"}, use: 50m}, {use: 10m}]}}}, *weave]

  - <<: *daemons
    id: kube-router
    title: kube-router
    when: {is: [kube_network_plugin, [kube-router]]}
    tolerations: [*everything]
    requests: [{cpu: {fixed: 250m}, memory: {fixed: 250Mi}}]

  - <<: *deployment
    id: ovn-central
    title: the OVN database
    when: *kube-ovn
    pod-labels: {app: ovn-central}
    selector: &ovn-master [{fixed: {kubernetes.io/os: linux, kube-ovn/role: master}}]
    labels: {pick: [{if: {since: "2.21"}, use: {named-in: kube_ovn_central_hosts}}, {use: first-master}]}
    tolerations: [*everything]
    apart: []
    replicas-variable: kube_ovn_central_replics
    replicas: &ovn-count {pick: [{if: {since: "2.21"}, use: {items-in: kube_ovn_central_hosts}}]}
    requests:
      - {cpu: {from: [kube_ovn_db_cpu_request]}, memory: {from: [kube_ovn_db_memory_request]}}
      - {when: [{since: "2.16"}, {before: "2.17"}], cpu: {from: [kube_ovn_monitor_cpu_request]}, memory: {from: [kube_ovn_monitor_memory_request]}}

  - <<: *deployment
    id: kube-ovn-controller
    title: Kube-OVN's controller
    when: *kube-ovn
    pod-labels: {app: kube-ovn-controller}
    selector: *linux
    tolerations: [{fixed: {pick: [{if: {before: "2.26"}, use: [{operator: Exists}]}]}}, *any-no-schedule]
    apart: []
    replicas-variable: kube_ovn_controller_replics
    replicas: *ovn-count
    requests: [{when: {since: "2.15.1"}, cpu: {from: [kube_ovn_controller_cpu_request]}, memory: {from: [kube_ovn_controller_memory_request]}}]

  - <<: *deployment
    id: kube-ovn-monitor
    title: Kube-OVN's monitor
    when: [{since: "2.17"}, *kube-ovn]
    selector: *ovn-master
    tolerations: [{fixed: {pick: [{if: {before: "2.23"}, use: [{operator: Exists}]}]}}, *any-no-schedule]
    requests: [{cpu: {from: [kube_ovn_monitor_cpu_request]}, memory: {from: [kube_ovn_monitor_memory_request]}}]

  - &ovs
    <<: *daemons
    id: ovs-ovn
    title: Open vSwitch
    when: *kube-ovn
    selector: *linux
    tolerations: [*everything]
    requests:
      - {when: &dpdk [{since: "2.19"}, kube_ovn_dpdk_enabled], cpu: {from: [kube_ovn_dpdk_node_cpu_request]}, memory: {from: [kube_ovn_dpdk_node_memory_request]}}
      - {when: {not: *dpdk}, cpu: {from: [kube_ovn_node_cpu_request]}, memory: {from: [kube_ovn_node_memory_request]}}
  - <<: *ovs
    id: kube-ovn-cni
    title: Kube-OVN's agent
    requests: [{when: {since: "2.18"}, cpu: {from: [kube_ovn_cni_server_cpu_request]}, memory: {from: [kube_ovn_cni_server_memory_request]}}]

  - <<: *daemons
    id: kube-ovn-pinger
    title: Kube-OVN's pinger
    when: *kube-ovn
    selector: *linux
    tolerations: [{fixed: {pick: [{if: {before: "2.19"}, use: [{operator: Exists}]}]}}]
    requests: [{when: {since: "2.13"}, cpu: {from: [kube_ovn_pinger_cpu_request]}, memory: {from: [kube_ovn_pinger_memory_request]}}]

  - <<: *daemons
    id: multus
    title: Multus
    name: kube-multus-ds-amd64
    when: kube_network_plugin_multus
    tolerations: [*everything]
    requests: [{cpu: {fixed: 100m}, memory: {fixed: {pick: [{if: {since: "2.13"}, use: 90Mi}, {use: 50Mi}]}}}]

  - &cloud-controller
    <<: *daemons
    id: cloud-controller-manager
    title: the cloud controller manager
    name: openstack-cloud-controller-manager
    when: [*external-cloud, {is: [external_cloud_provider, [openstack]]}]
    selector: *on-control-plane
    tolerations: [*control-plane]
    requests: [{cpu: {fixed: 200m}}]
  - <<: *cloud-controller
    name: vsphere-cloud-controller-manager
    when: [*external-cloud, {is: [external_cloud_provider, [vsphere]]}]
  - <<: *cloud-controller
    name: huawei-cloud-controller-manager
    when: [{since: "2.23"}, *external-cloud, {is: [external_cloud_provider, [huaweicloud]]}]
  - <<: *cloud-controller
    name: oci-cloud-controller-manager
    when: [{since: "2.27"}, *external-cloud, {is: [external_cloud_provider, [oci]]}]
    requests: []
  - <<: *cloud-controller
    name: hcloud-cloud-controller-manager
    when: [{since: "2.19"}, *external-cloud, {is: [external_cloud_provider, [hcloud]]}]
    selector: []
    requests: [{cpu: {fixed: 100m}, memory: {fixed: 50Mi}}]

  - <<: *deployment
    id: calico-kube-controllers
    title: Calico's controller
    when: *policy-controller
    selector: [{variable: calico_policy_controller_deployment_nodeselector}]
    tolerations:
      - *control-plane
      - fixed:
          pick:
            - {if: {since: "2.28"}, use: [*master, &critical {key: CriticalAddonsOnly, operator: Exists}]}
            - {if: {any: [{since: "2.21"}, {before: "2.14"}]}, use: [*critical]}
      - {from: [policy_controller_extra_tolerations]}
    requests: [{cpu: {from: [calico_policy_controller_cpu_requests]}, memory: {from: [calico_policy_controller_memory_requests]}}]
  # Canal has its own, which the one above replaces.
  - <<: *deployment
    id: calico-kube-controllers
    title: Calico's controller
    when: [{since: "2.20"}, *canal, {not: *policy-controller}]
    selector: *linux
    tolerations: [{fixed: {pick: [{if: {since: "2.21"}, use: [*critical, *master, *control]}, {use: [*critical, *master]}]}}]

  - <<: *daemons
    id: ingress-nginx
    title: ingress-nginx
    name: ingress-nginx-controller
    namespace: {variable: ingress_nginx_namespace}
    when: [{before: "2.31"}, ingress_nginx_enabled]
    selector: [{variable: ingress_nginx_nodeselector}]
    tolerations: [{from: [ingress_nginx_tolerations]}]
    ports: [ingress_nginx_insecure_port, ingress_nginx_secure_port, ingress_nginx_metrics_port]

  - &cert-manager
    id: cert-manager
    title: cert-manager
    kind: Deployment
    namespace: {variable: cert_manager_namespace}
    when: cert_manager_enabled
    pod-labels: {app: cert-manager, app.kubernetes.io/name: cert-manager, app.kubernetes.io/instance: cert-manager}
    selector: [{variable: cert_manager_nodeselector}]
    tolerations: [{from: [cert_manager_tolerations]}]
    affinity: {from: [cert_manager_affinity]}
    requests: [{when: {before: "2.14"}, cpu: {fixed: 10m}, memory: {fixed: 32Mi}}]
  - <<: *cert-manager
    name: cert-manager-cainjector
    when: [{since: "2.14"}, cert_manager_enabled]
    pod-labels: {app: cainjector, app.kubernetes.io/name: cainjector, app.kubernetes.io/instance: cert-manager}
  - <<: *cert-manager
    name: cert-manager-webhook
    when: [{since: "2.14"}, cert_manager_enabled]
    pod-labels: {app: webhook, app.kubernetes.io/name: webhook, app.kubernetes.io/instance: cert-manager}

  - id: alb-ingress-controller
    title: the ALB ingress controller
    kind: Deployment
    namespace: {variable: alb_ingress_controller_namespace}
    when: [{since: "2.13"}, ingress_alb_enabled]

  - <<: *daemons
    id: local-volume-provisioner
    title: the local volume provisioner
    namespace: {variable: local_volume_provisioner_namespace}
    when: local_volume_provisioner_enabled
    selector: *linux
    tolerations:
      - from: [local_volume_provisioner_tolerations]
        else: {pick: [{if: {before: "2.19"}, use: [{operator: Exists, effect: NoSchedule}]}]}

  - id: cephfs-provisioner
    title: the CephFS provisioner
    kind: Deployment
    namespace: {variable: cephfs_provisioner_namespace}
    when: [{before: "2.28"}, cephfs_provisioner_enabled]

  - id: rbd-provisioner
    title: the RBD provisioner
    kind: Deployment
    namespace: {variable: rbd_provisioner_namespace}
    when: [{before: "2.28"}, rbd_provisioner_enabled]

  - id: local-path-provisioner
    title: the local path provisioner
    kind: Deployment
    namespace: {variable: local_path_provisioner_namespace}
    when: local_path_provisioner_enabled
    requests: [{<<: *resources, each: [local_path_provisioner_resources], when: [{since: "2.31"}, {given: $each}]}]

  - &dns
    <<: *deployment
    id: coredns
    title: CoreDNS
    when: *coredns
    pod-labels: {k8s-app: kube-dns}
    selector: [{variable: coredns_deployment_nodeselector}]
    tolerations: [*control-plane, &early-critical {fixed: {pick: [{if: {before: "2.14"}, use: [*critical]}]}}, {from: [dns_extra_tolerations]}]
    affinity: {from: [coredns_affinity]}
    apart: {before: "2.29"}
    replicas-variable: {pick: [{if: [{since: "2.29"}, {not: enable_dns_autoscaler}], use: coredns_replicas}]}
    replicas: {pick: [{if: enable_dns_autoscaler, use: dns-autoscaler}]}
    requests: [{cpu: {from: [dns_cpu_requests]}, memory: {from: [dns_memory_requests]}}]
  - {<<: *dns, name: coredns-secondary, when: *second-coredns, pod-labels: {k8s-app: kube-dns-secondary}}

  - &dns-autoscaler
    <<: *deployment
    id: dns-autoscaler
    title: the DNS autoscaler
    when: [*coredns, enable_dns_autoscaler]
    pod-labels: {k8s-app: dns-autoscaler}
    selector: *linux
    tolerations: [*control-plane, *early-critical, {from: [dns_autoscaler_extra_tolerations]}]
    affinity: {from: [dns_autoscaler_affinity]}
    requests: [{cpu: {from: [dns_autoscaler_cpu_requests]}, memory: {from: [dns_autoscaler_memory_requests]}}]
  - <<: *dns-autoscaler
    name: dns-autoscaler-secondary
    when: [*second-coredns, enable_dns_autoscaler]
    pod-labels: {k8s-app: dns-autoscaler-secondary}

  - &nodelocaldns
    <<: *daemons
    id: nodelocaldns
    title: the node-local DNS cache
    when: enable_nodelocaldns
    selector: [{variable: nodelocaldns_ds_nodeselector}]
    tolerations: [*everything]
    requests: [{cpu: {from: [nodelocaldns_cpu_requests]}, memory: {from: [nodelocaldns_memory_requests]}}]
  - {<<: *nodelocaldns, name: nodelocaldns-second, when: [{since: "2.18"}, enable_nodelocaldns, enable_nodelocaldns_secondary]}

  - &netchecker
    id: netchecker
    title: netchecker
    kind: Deployment
    name: netchecker-server
    namespace: {variable: netcheck_namespace}
    when: [{before: "2.31"}, deploy_netchecker]
    tolerations: [*any-no-schedule]
    requests:
      - {cpu: {from: [netchecker_server_cpu_requests]}, memory: {from: [netchecker_server_memory_requests]}}
      - {when: {since: "2.18"}, cpu: {from: [netchecker_etcd_cpu_requests]}, memory: {from: [netchecker_etcd_memory_requests]}}
  - &netchecker-agent
    <<: *netchecker
    kind: DaemonSet
    name: netchecker-agent
    replicas: every-node
    requests: [{cpu: {from: [netchecker_agent_cpu_requests]}, memory: {from: [netchecker_agent_memory_requests]}}]
  - {<<: *netchecker-agent, name: netchecker-agent-hostnet}

  - &dashboard
    id: dashboard
    title: the dashboard
    kind: Deployment
    name: kubernetes-dashboard
    namespace: {variable: dashboard_namespace}
    when: [{before: "2.31"}, dashboard_enabled]
    tolerations: {pick: [{if: dashboard_master_toleration, use: [*control-plane]}]}
    replicas-variable: dashboard_replicas
    requests: [{cpu: {from: [dashboard_cpu_requests]}, memory: {from: [dashboard_memory_requests]}}]
  - <<: *dashboard
    name: kubernetes-metrics-scraper
    when: [{since: "2.13"}, {before: "2.31"}, dashboard_enabled]
    replicas-variable: {pick: []}
    requests: []

  - id: registry
    title: the registry
    kind: ReplicaSet
    namespace: {variable: registry_namespace}
    when: registry_enabled
    replicas-variable:
      pick:
        - if: [{since: "2.18"}, {given: registry_storage_class}, {is: [registry_storage_access_mode, [ReadWriteMany]]}]
          use: registry_replica_count
    claims:
      - name: registry-pvc
        when: {given: registry_storage_class}
        size: {from: [registry_disk_size], else: 10Gi}
        modes: {from: [registry_storage_access_mode]}
        class: {from: [registry_storage_class]}
        cures: ["set `registry_storage_class` to a class that the inventory makes, as with `local_path_provisioner_enabled`"]

  - <<: *deployment
    id: metrics-server
    title: the metrics server
    when: metrics_server_enabled
    pod-labels: {app.kubernetes.io/name: metrics-server}
    selector: [{variable: metrics_server_nodeselector}]
    tolerations: [*control-plane, *early-critical, {from: [metrics_server_extra_tolerations]}]
    affinity: {from: [metrics_server_extra_affinity]}
    replicas-variable: metrics_server_replicas
    ports: {pick: [{if: [{since: "2.21"}, metrics_server_host_network], use: [metrics_server_container_port]}]}
    requests:
      - {when: {since: "2.15"}, cpu: {from: [metrics_server_requests_cpu]}, memory: {from: [metrics_server_requests_memory]}}
      - when: {any: [{before: "2.17"}, [{before: "2.19"}, metrics_server_resizer]]}
        cpu: {from: [addon_resizer_requests_cpu]}
        memory: {from: [addon_resizer_requests_memory]}

  - <<: *deployment
    id: cinder-csi-controller
    title: the Cinder CSI controller
    name: csi-cinder-controllerplugin
    when: cinder_csi_enabled
    replicas-variable: cinder_csi_controller_replicas

  - <<: *daemons
    id: cinder-csi-node
    title: the Cinder CSI agent
    name: csi-cinder-nodeplugin
    when: cinder_csi_enabled
    tolerations: [{from: [cinder_tolerations], else: {pick: [{if: {since: "2.25"}, use: [{operator: Exists}]}]}}]

  - <<: *deployment
    id: aws-ebs-csi-controller
    title: the EBS CSI controller
    name: ebs-csi-controller
    when: &aws-ebs [{since: "2.13"}, aws_ebs_csi_enabled]
    selector: *linux
    replicas-variable: aws_ebs_csi_controller_replicas

  - {<<: *daemons, id: aws-ebs-csi-node, title: the EBS CSI agent, name: ebs-csi-node, when: *aws-ebs, selector: *linux}

  - <<: *deployment
    id: azure-csi-controller
    title: the Azure disk CSI controller
    name: csi-azuredisk-controller
    when: &azure [{since: "2.13"}, azure_csi_enabled]
    selector: *linux
    tolerations: {pick: [{if: {since: "2.16"}, use: [*control-plane]}]}
    affinity: {from: [azure_csi_controller_affinity]}
    replicas-variable: azure_csi_controller_replicas
    ports: [29602]
    requests: [{cpu: {fixed: 60m}, memory: {fixed: 120Mi}}, {when: {before: "2.19"}, cpu: {fixed: 10m}, memory: {fixed: 20Mi}}]

  - <<: *daemons
    id: azure-csi-node
    title: the Azure disk CSI agent
    name: csi-azuredisk-node
    when: *azure
    selector: *linux
    tolerations: {pick: [{if: {since: "2.19"}, use: [*everything]}]}
    affinity: {from: [azure_csi_node_affinity]}
    requests: [{cpu: {fixed: 30m}, memory: {fixed: 60Mi}}]

  - <<: *deployment
    id: gcp-pd-csi-controller
    title: the GCP disk CSI controller
    kind: {pick: [{if: {since: "2.23"}, use: Deployment}, {use: StatefulSet}]}
    name: csi-gce-pd-controller
    when: &gcp-pd [{since: "2.13"}, gcp_pd_csi_enabled]
    selector: *linux
    replicas-variable: gcp_pd_csi_controller_replicas
    ports: {pick: [{if: {since: "2.23"}, use: [22011]}]}

  - <<: *daemons
    id: gcp-pd-csi-node
    title: the GCP disk CSI agent
    name: csi-gce-pd-node
    when: *gcp-pd
    selector: *linux
    tolerations: [*everything]

  - <<: *deployment
    id: upcloud-csi-controller
    title: the UpCloud CSI controller
    kind: StatefulSet
    name: csi-upcloud-controller
    when: &upcloud [{since: "2.19"}, upcloud_csi_enabled]
    replicas-variable: upcloud_csi_controller_replicas

  - <<: *daemons
    id: upcloud-csi-node
    title: the UpCloud CSI agent
    name: csi-upcloud-node
    when: *upcloud
    tolerations: [{from: [upcloud_tolerations]}]

  - id: vsphere-csi-controller
    title: the vSphere CSI controller
    kind: {pick: [{if: {since: "2.18"}, use: Deployment}, {use: StatefulSet}]}
    namespace: {variable: vsphere_csi_namespace}
    when: &vsphere [{since: "2.13"}, vsphere_csi_enabled]
    pod-labels: {app: vsphere-csi-controller}
    selector: *on-control-plane
    tolerations: [*control-plane]
    apart: {since: "2.18"}
    replicas-variable: vsphere_csi_controller_replicas
    requests:
      - &vsphere-resources
        <<: *resources
        when: [{since: "2.22"}, {given: $each}]
        each:
          - vsphere_csi_resources
          - vsphere_csi_attacher_resources
          - vsphere_csi_provisioner_resources
          - vsphere_csi_liveness_probe_controller_resources
          - vsphere_syncer_resources
      - <<: *resources
        each: [vsphere_csi_resizer_resources]
        when: [{since: "2.22"}, {given: $each}, "external_vsphere_version | default('7.0') | string >= '7.0'"]

  - <<: *daemons
    id: vsphere-csi-node
    title: the vSphere CSI agent
    namespace: {variable: vsphere_csi_namespace}
    when: *vsphere
    selector: *linux
    tolerations: {pick: [{if: {since: "2.16"}, use: [*everything]}]}
    affinity: {from: [vsphere_csi_node_affinity]}
    requests:
      - <<: *vsphere-resources
        each: [vsphere_csi_driver_resources, vsphere_csi_node_driver_registrar_resources, vsphere_csi_liveness_probe_ds_resources]

  - id: snapshot-controller
    title: the snapshot controller
    kind: {pick: [{if: {since: "2.17"}, use: Deployment}, {use: StatefulSet}]}
    namespace: {variable: snapshot_controller_namespace}
    when: [{since: "2.14"}, {any: [cinder_csi_enabled, csi_snapshot_controller_enabled]}]
    replicas-variable: snapshot_controller_replicas

  - &nvidia
    <<: *daemons
    id: nvidia-device-plugin
    title: NVIDIA's device plug-in
    name: nvidia-gpu-device-plugin
    when: nvidia_accelerator_enabled
    tolerations: [*everything]
    affinity:
      fixed:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms: [{matchExpressions: [{key: nvidia.com/gpu, operator: Exists}]}]
    outcome: only the hosts in `nvidia_gpu_nodes` get its label; the playbook would not notice, and no pod would be made
    requests: [{cpu: {fixed: 50m}, memory: {from: [nvidia_gpu_device_plugin_memory]}}]
  - <<: *nvidia
    id: nvidia-driver-installer
    title: NVIDIA's driver installer
    name: nvidia-driver-installer
    tolerations: [{fixed: [{key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}]}]
    requests: [{cpu: {fixed: 150m}}]

  - id: kubelet-csr-approver
    title: the kubelet CSR approver
    kind: Deployment
    namespace: {variable: kubelet_csr_approver_namespace}
    when: [{since: "2.22"}, kubelet_csr_approver_enabled]
    unknown:
      pick:
        - if:
            any:
              - {has: [kubelet_csr_approver_values, nodeSelector]}
              - {has: [kubelet_csr_approver_values, tolerations]}
              - {has: [kubelet_csr_approver_values, affinity]}
          use: "`kubelet_csr_approver_values` places it through a chart that nodefit does not read"
    tolerations: [*both-roles]
    replicas-variable: {pick: [{if: {since: "2.25"}, use: kubelet_csr_approver_values.replicas}]}
    requests: [{when: {not: {has: [kubelet_csr_approver_values, resources]}}, cpu: {fixed: 100m}, memory: {fixed: 64Mi}}]

  - id: metallb-controller
    title: MetalLB's controller
    kind: Deployment
    name: controller
    namespace: {variable: metallb_namespace}
    when: *metallb
    selector:
      pick:
        - if: {since: "2.22"}
          use: [{variable: metallb_controller_nodeselector}, {variable: metallb_config.controller.nodeselector}]
        - use: [{variable: metallb_controller_nodeselector}]
    tolerations:
      pick:
        - {if: {since: "2.22"}, use: [{from: [metallb_config.controller.tolerations]}]}
        - {use: [{from: [metallb_controller_tolerations]}]}
    waits: {since: "2.22"}
    requests: &metallb-limits [{when: {before: "2.17"}, cpu: {from: [metallb_limits_cpu]}, memory: {from: [metallb_limits_mem]}}]

  - <<: *daemons
    id: metallb-speaker
    title: MetalLB's speaker
    name: speaker
    namespace: {variable: metallb_namespace}
    when: [*metallb, metallb_speaker_enabled]
    selector:
      pick:
        - if: {since: "2.22"}
          use: [{variable: metallb_speaker_nodeselector}, {variable: metallb_config.speaker.nodeselector}]
        - use: [{variable: metallb_speaker_nodeselector}]
    tolerations:
      pick:
        - {if: {since: "2.22"}, use: [{from: [metallb_config.speaker.tolerations]}, {from: [metallb_speaker_tolerations]}]}
        - {use: [{from: [metallb_speaker_tolerations]}]}
    requests: *metallb-limits

  # Argo CD's own install.yaml, 2.1.6 to 2.14.21: no tolerations, no requests, and only preferred anti-affinity.
  - &argocd
    id: argocd
    title: Argo CD
    kind: Deployment
    name: argocd-server
    namespace: {variable: argocd_namespace}
    when: [{since: "2.18"}, argocd_enabled]
    selector: *linux-from-2-28
  - {<<: *argocd, name: argocd-repo-server}
  - {<<: *argocd, name: argocd-dex-server}
  - {<<: *argocd, name: argocd-redis}
  - {<<: *argocd, name: argocd-application-controller, kind: StatefulSet}
  - {<<: *argocd, name: argocd-applicationset-controller, when: [{since: "2.20"}, argocd_enabled]}
  - {<<: *argocd, name: argocd-notifications-controller, when: [{since: "2.20"}, argocd_enabled]}

  - &scheduler-plugins
    id: scheduler-plugins
    title: the scheduler plug-ins add-on
    kind: Deployment
    name: scheduler-plugins-controller
    namespace: {variable: scheduler_plugins_namespace}
    # Only for Kubernetes before 1.29, which is no release's default.
    when: [{since: "2.25"}, scheduler_plugins_enabled, {any: [{has: [kube_version, "1.27."]}, {has: [kube_version, "1.28."]}]}]
    replicas-variable: scheduler_plugins_controller_replicas
  - <<: *scheduler-plugins
    name: scheduler-plugins-scheduler
    replicas-variable: scheduler_plugins_scheduler_replicas
    requests: [{cpu: {fixed: 100m}}]

  - id: nfd-master
    title: Node Feature Discovery's master
    kind: Deployment
    name: node-feature-discovery-master
    namespace: &nfd-namespace {variable: node_feature_discovery_namespace}
    when: *nfd
    tolerations: [*both-roles]
    replicas-variable: node_feature_discovery_master_replicas

  - id: nfd-gc
    title: Node Feature Discovery's garbage collector
    kind: Deployment
    name: node-feature-discovery-gc
    namespace: *nfd-namespace
    when: *nfd
    replicas-variable: node_feature_discovery_gc_replicas

  - <<: *daemons
    id: nfd-worker
    title: Node Feature Discovery's worker
    name: node-feature-discovery-worker
    namespace: *nfd-namespace
    when: *nfd
    tolerations: [{from: [node_feature_discovery_worker_tolerations]}]

storage:
  classes:
    - when: local_path_provisioner_enabled
      name: {from: [local_path_provisioner_storage_class], else: local-path}
      provisioner: rancher.io/local-path
      default-if: local_path_provisioner_is_default_storageclass
      waits-for-a-pod: true
  unknown:
    pick:
      - if:
          any:
            - local_volume_provisioner_enabled
            - persistent_volumes_enabled
            - [{before: "2.28"}, {any: [cephfs_provisioner_enabled, rbd_provisioner_enabled]}]
        use: the installer makes storage classes whose volumes are not known

own-classes: [k8s-cluster-critical, gvisor, kata, crun, youki]

late-labels:
  - when: {given: cloud_provider}
    prefixes: [topology., failure-domain.beta.kubernetes.io/, node.kubernetes.io/instance-type, beta.kubernetes.io/instance-type]
    why: the cloud provider gives a node its type, region and zone only when it joins
  - when: {any: [*aws-ebs, *azure, cinder_csi_enabled, *gcp-pd, *upcloud, *vsphere]}
    prefixes: [topology.]
    why: the CSI driver gives a node its region and zone only when it starts there
  - when: *nfd
    prefixes: [feature.node.kubernetes.io/]
    why: Node Feature Discovery labels a node by what it finds there

# Said when no node has a label that users expect the installer to give.
label-notes:
  - key: node-role.kubernetes.io/master
    when: []
    note: from Kubernetes 1.24 the control plane has only the label node-role.kubernetes.io/control-plane
  - key: node-role.kubernetes.io/control-plane
    when: []
    note: before Kubernetes 1.20 the control plane has only the label node-role.kubernetes.io/master
  - {key: node-role.kubernetes.io/worker, when: [], note: &no-role Kubespray gives workers no role label}
  - {key: node-role.kubernetes.io/node, when: [], note: *no-role}

checks:
  - rule: host-not-a-node
    severity: warning
    group: kube_control_plane
    when: [{before: "2.27"}, {not: {group: k8s_cluster}}, {not: {group: k8s-cluster}}]
    message: before 2.27 the playbook sets up only the hosts of [k8s_cluster], and the inventory has no such group
    label: nodefit assumes that these hosts are in that group
    help: add [k8s_cluster:children], with the control plane's group and the workers' (up to 2.15, [k8s-cluster:children])

  # Every 2.24 tag has this DNS policy, and later ones take it from a variable. No other cloud's controller has it.
  - &waits-for-dns
    rule: installer-bug
    at: external_cloud_provider
    workload: coredns
    when:
      - {not: enable_nodelocaldns}
      - &needs-cluster-dns
        - *external-cloud
        - {is: [external_cloud_provider, [openstack]]}
        - any:
            - [{since: "2.24"}, {before: "2.25"}]
            - [{since: "2.25"}, {is: [external_openstack_cloud_controller_dns_policy, [ClusterFirstWithHostNet]]}]
        - *coredns
        - external_openstack_auth_url | default('') is not search('://([0-9.]+([:/]|$)|[^a-zA-Z0-9])')
        # Each toleration is spelt as key,operator,value,effect.
        - >-
          dns_extra_tolerations | default([], true) | map(attribute='key', default='') | zip(
            dns_extra_tolerations | default([], true) | map(attribute='operator', default=''),
            dns_extra_tolerations | default([], true) | map(attribute='value', default=''),
            dns_extra_tolerations | default([], true) | map(attribute='effect', default=''))
          | map('join', ',')
          | select('match', '(,Exists,|node.cloudprovider.kubernetes.io/uninitialized,(Exists,|(Equal)?,[Tt]rue)),(NoSchedule)?$')
          | list | length == 0
    message: the OpenStack cloud controller needs CoreDNS, which does not tolerate node.cloudprovider.kubernetes.io/uninitialized
    label: every node keeps that taint until this controller has looked up the cloud's address
    help: "add {key: node.cloudprovider.kubernetes.io/uninitialized, operator: Exists, effect: NoSchedule} to the list `dns_extra_tolerations`"
  # The cache on each node sends other names than the cluster's upstream, so the lookup is slow but can succeed.
  - <<: *waits-for-dns
    severity: warning
    when: [enable_nodelocaldns, *needs-cluster-dns]
    message: the OpenStack cloud controller depends on the nodes' DNS cache, since CoreDNS does not tolerate node.cloudprovider.kubernetes.io/uninitialized

  # Variables that a release ignores
  - &ignored
    rule: ignored-variable
    severity: warning
    at: metallb_controller_tolerations
    workload: metallb-controller
    when: [{since: "2.22"}, metallb_enabled, {given: metallb_controller_tolerations}]
    message: "`metallb_controller_tolerations` has no effect from 2.22"
    label: the controller does not get these
    help: move them to `controller.tolerations` in `metallb_config`

  - <<: *ignored
    at: dns_autoscaler_deployment_nodeselector
    workload: dns-autoscaler
    when: [*coredns, enable_dns_autoscaler, {not: {has: [dns_autoscaler_deployment_nodeselector, kubernetes.io/os]}}]
    message: "`dns_autoscaler_deployment_nodeselector` places no pod"
    label: a second, fixed selector in the manifest replaces this
    help: from 2.28, use `dns_autoscaler_affinity`

  - <<: *ignored
    each:
      - {name: ingress_nginx_enabled, last: "2.30", gone: "2.31"}
      - {name: dashboard_enabled, last: "2.30", gone: "2.31"}
      - {name: deploy_netchecker, last: "2.30", gone: "2.31"}
      - {name: cephfs_provisioner_enabled, last: "2.27", gone: "2.28"}
      - {name: rbd_provisioner_enabled, last: "2.27", gone: "2.28"}
    at: $name
    workload: null
    when: [{since: $gone}, $name]
    message: "`$name` deploys nothing: $last was the last release with this add-on"
    label: the install goes on without it
    help: remove it, or name an earlier release with --release

  - <<: *ignored
    each:
      - {name: coredns_deployment_nodeselector, from: "2.17", deployed: *coredns}
      - {name: coredns_affinity, from: "2.29", deployed: *coredns}
      - {name: coredns_replicas, from: "2.29", deployed: *coredns}
      - {name: cilium_operator_replicas, from: "2.20", deployed: *with-cilium}
      - {name: cert_manager_nodeselector, from: "2.19", deployed: cert_manager_enabled}
      - {name: cert_manager_tolerations, from: "2.19", deployed: cert_manager_enabled}
      - {name: metrics_server_nodeselector, from: "2.22", deployed: metrics_server_enabled}
      - {name: metrics_server_extra_tolerations, from: "2.22", deployed: metrics_server_enabled}
    at: $name
    workload: null
    when: [{before: $from}, $deployed]
    message: "`$name` has no effect on this release"
    label: the installer reads it only from $from
    help: remove it, or name a later release with --release
