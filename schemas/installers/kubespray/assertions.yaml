# Where cluster.yml of Kubespray 2.12 to 2.31 stops. Read from the last tag of each release.
# This goes on from profile.yaml, and may use its anchors. The format is in docs/installer-profiles.md.

shared-by-assertions:
  - &on-the-hosts in its first checks on the hosts, before it installs a container runtime
  - &at-the-start {pick: [{if: {since: "2.28"}, use: "at once, before it changes a host"}, {use: *on-the-hosts}]}
  - &at-the-runtime early, as it comes to the container runtime
  - &at-the-kubelet midway, as it sets up the kubelets, with the container runtime already installed
  - &at-the-network late, as it comes to the network plugin, with the control plane already running
  - &at-the-add-ons near the end, with the cluster already built
  # From 2.28 the inventory is checked in a play on every host, even a bastion.
  - &on-every-host {for: {pick: [{if: {since: "2.28"}, use: all}, {use: cluster}]}, stage: *at-the-start}
  - &on-the-first-host {for: {pick: [{if: {since: "2.28"}, use: all}, {use: nodes}]}, once: true, stage: *at-the-start}
  - &of-a-machine {for: cluster, at-host: true, stage: *on-the-hosts}
  - &of-calico {for: nodes, once: true, stage: {pick: [{if: {since: "2.19"}, use: *on-the-hosts}, {use: *at-the-network}]}}
  - &of-cilium {for: nodes, stage: *at-the-network}

  - &asserting not ignore_assert_errors
  - &calico-checked [*calico, {any: [{before: "2.19"}, *asserting]}]
  - &cilium-checked [{since: "2.19"}, *with-cilium]
  - &cilium-encrypts [*cilium-checked, {bare: cilium_encryption_enabled}]
  - &ipv4 {any: [{before: "2.28"}, ipv4_stack | bool]}
  - &ipv6 {any: [[{since: "2.28"}, ipv6_stack | bool], [{since: "2.16"}, {before: "2.28"}, {bare: enable_dual_stack_networks}]]}
  - &families
    - {pods: kube_pods_subnet, services: kube_service_addresses, block: kube_network_node_prefix, if: *ipv4}
    - {pods: kube_pods_subnet_ipv6, services: kube_service_addresses_ipv6, block: kube_network_node_prefix_ipv6, if: [{since: "2.28"}, *ipv6]}
  - &blocks-counted [{since: "2.19"}, {any: [{before: "2.21"}, {not: *calico}]}]
  - &old-etcd-flag [{since: "2.15"}, {before: "2.28"}, {bare: etcd_kubeadm_enabled}]
  - &etcd-by-kubeadm {any: [*old-etcd-flag, [{since: "2.19"}, {is: [etcd_deployment_type, [kubeadm]]}]]}
  - &etcd-type-checked
    any:
      - [{since: "2.15"}, {before: "2.28"}, "'etcd' in group_names", {not: *old-etcd-flag}]
      - [{since: "2.13"}, {any: [{before: "2.15"}, {since: "2.28"}]}, "inventory_hostname == groups.all[0]"]
  - &spelt-with-a-v kube_version | string is match('v')
  - &spelt-right {any: [[{before: "2.28"}, *spelt-with-a-v], [{since: "2.28"}, {not: *spelt-with-a-v}]]}
  - &too-old [*asserting, "l_kubernetes is version(kube_version_min_required | replace('v', ''), '<')"]
  - &without-strict-arp [{is: [kube_proxy_mode, [ipvs]]}, not kube_proxy_strict_arp | d]
  - &rbac-variables [rbac_enabled, kube_apiserver_authorization_config_authorizers, authorization_modes]
  - &in-tree-azure [{before: "2.27"}, {is: [cloud_provider, [azure]]}]
  - &in-tree-oci [{before: "2.27"}, {is: [cloud_provider, [oci]]}]
  - &azure-disks [{since: "2.13"}, {bare: azure_csi_enabled}]
  - &oracle [{since: "2.27"}, *external-cloud, {is: [external_cloud_provider, [oci]]}]
  - &huawei [{since: "2.23"}, *external-cloud, {is: [external_cloud_provider, [huaweicloud]]}]
  - &openstack [*external-cloud, {is: [external_cloud_provider, [openstack]]}]
  - &on-vsphere [{since: "2.13"}, {any: [[*external-cloud, {is: [external_cloud_provider, [vsphere]]}], {bare: vsphere_csi_enabled}]}]
  - &openstack-logins
    - {who: external_openstack, if: [{since: "2.14"}, *openstack]}
    - {who: cinder, if: [{since: "2.17"}, {bare: cinder_csi_enabled}]}
  - &options-task Stop if unsupported options selected
  - &groups-task
    pick:
      - {if: {since: "2.25"}, use: Stop if kube_control_plane group is empty}
      - {if: {since: "2.16"}, use: Stop if either kube_control_plane or kube_node group is empty}
      - {if: {since: "2.15"}, use: Stop if either kube-master or kube-node group is empty}
      - {use: "Stop if either kube-master, kube-node or etcd is empty"}
  - &with-a-runtime deploy_container_engine | d(true)

# A name that starts with `l_` is not the installer's. It holds what several expressions need.
defaults:
  ignore_assert_errors: false
  kube_version_min_required:
    pick:
      - {if: {since: "2.31"}, use: 1.33.0}
      - {if: {since: "2.30"}, use: 1.32.0}
      - {if: {since: "2.29"}, use: 1.31.0}
      - {if: {since: "2.28"}, use: 1.30.0}
      - {if: {since: "2.27"}, use: v1.29.0}
      - {if: {since: "2.26"}, use: v1.28.0}
      - {if: {since: "2.25"}, use: v1.27.0}
      - {if: {since: "2.24"}, use: v1.26.0}
      - {if: {since: "2.23"}, use: v1.25.0}
      - {if: {since: "2.22"}, use: v1.24.0}
      - {if: {since: "2.21"}, use: v1.23.0}
      - {if: {since: "2.20"}, use: v1.22.0}
      - {if: {since: "2.19"}, use: v1.21.0}
      - {if: {since: "2.18"}, use: v1.20.0}
      - {if: {since: "2.16"}, use: v1.19.0}
      - {if: {since: "2.15"}, use: v1.18.0}
      - {if: {since: "2.14"}, use: v1.17.0}
      - {if: {since: "2.13"}, use: v1.16.0}
      - {use: v1.15.0}
  # Only 2.17 to 2.19 compare their default version with anything.
  l_kubernetes:
    pick:
      - {if: {set: kube_version}, use: "{{ kube_version | string | regex_search('[0-9]+([.][0-9]+)*') or '0' }}"}
      - {if: {since: "2.19"}, use: 1.23.7}
      - {if: {since: "2.18"}, use: 1.22.8}
      - {use: 1.21.6}
  container_manager: {pick: [{if: {since: "2.18"}, use: containerd}, {use: docker}]}
  etcd_deployment_type: {pick: [{if: {since: "2.18"}, use: host}, {use: docker}]}
  resolvconf_mode: {pick: [{if: {since: "2.18"}, use: host_resolvconf}, {use: docker_dns}]}
  kata_containers_version: {pick: [{if: {since: "2.19"}, use: 2.4.1}, {use: 2.2.3}]}
  kubelet_shutdown_grace_period: 60s
  kubelet_shutdown_grace_period_critical_pods: 20s
  kube_api_anonymous_auth: true
  rbac_enabled:
    pick:
      - if: [{since: "2.28"}, {given: kube_apiserver_use_authorization_config_file}]
        use: "{{ 'RBAC' in kube_apiserver_authorization_config_authorizers | d([{'type': 'RBAC'}]) | map(attribute='type') }}"
      - use: "{{ 'RBAC' in authorization_modes | d(['RBAC']) }}"

  ipv4_stack: true
  ipv6_stack: "{{ enable_dual_stack_networks | d(false) }}"
  kube_pods_subnet: 10.233.64.0/18
  kube_service_addresses: 10.233.0.0/18
  kube_network_node_prefix: 24
  kube_pods_subnet_ipv6: fd85:ee78:d8a6:8607::1:0000/112
  kube_service_addresses_ipv6: fd85:ee78:d8a6:8607::1000/116
  kube_network_node_prefix_ipv6: 120
  l_powers_of_two: [1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768, 65536]
  kube_proxy_mode: ipvs
  calico_ipip_mode: {pick: [{if: {since: "2.19"}, use: Never}, {use: "{{ ipip_mode | d('Always' if ipip | d(true) else 'Never') }}"}]}
  calico_vxlan_mode: {pick: [{if: {since: "2.19"}, use: Always}, {use: Never}]}
  peer_with_calico_rr: "{{ groups.calico_rr | d([]) | length > 0 }}"
  cilium_encryption_type: ipsec
  cilium_tunnel_mode: vxlan
  cilium_min_version_required: {pick: [{if: {since: "2.28"}, use: "1.15"}, {use: "1.10"}]}
  l_oldest_calico: {pick: [{if: {since: "2.15"}, use: 3.15.2}, {use: 3.0.0}]}
  registry_service_type: ClusterIP

  minimal_master_memory_mb: 1500
  minimal_node_memory_mb: 1024
  l_cilium_kernel: {pick: [{if: {since: "2.14"}, use: 4.9.17}, {use: "4.8"}]}
  l_kernel: "{{ ansible_kernel | regex_search('^[0-9]+([.][0-9]+)*') }}"
  l_system: {pick: [{if: {since: "2.16"}, use: "{{ ansible_distribution }}"}, {use: "{{ ansible_os_family }}"}]}
  supported_os_distributions:
    pick:
      - if: {since: "2.22"}
        use:
          [RedHat, CentOS, Fedora, Ubuntu, Debian, Flatcar, Flatcar Container Linux by Kinvolk, Suse, openSUSE Leap, openSUSE Tumbleweed,
           ClearLinux, OracleLinux, AlmaLinux, Rocky, Amazon, Kylin Linux Advanced Server, UnionTech, UniontechOS, openEuler]
      - if: {since: "2.21"}
        use:
          [RedHat, CentOS, Fedora, Ubuntu, Debian, Flatcar, Flatcar Container Linux by Kinvolk, Suse, openSUSE Leap, openSUSE Tumbleweed,
           ClearLinux, OracleLinux, AlmaLinux, Rocky, Amazon, Kylin Linux Advanced Server, UnionTech, openEuler]
      - if: {since: "2.20"}
        use:
          [RedHat, CentOS, Fedora, Ubuntu, Debian, Flatcar, Flatcar Container Linux by Kinvolk, Suse, openSUSE Leap, openSUSE Tumbleweed,
           ClearLinux, OracleLinux, AlmaLinux, Rocky, Amazon, Kylin Linux Advanced Server]
      - if: {since: "2.19"}
        use:
          [RedHat, CentOS, Fedora, Ubuntu, Debian, Flatcar, Flatcar Container Linux by Kinvolk, Suse, openSUSE Leap, openSUSE Tumbleweed,
           ClearLinux, OracleLinux, AlmaLinux, Rocky, Amazon]
      - if: {since: "2.18"}
        use:
          [RedHat, CentOS, Fedora, Ubuntu, Debian, Flatcar, Flatcar Container Linux by Kinvolk, Suse, openSUSE Leap, ClearLinux,
           OracleLinux, AlmaLinux, Rocky, Amazon]
      - if: {since: "2.16"}
        use:
          [RedHat, CentOS, Fedora, Ubuntu, Debian, Flatcar Container Linux by Kinvolk, Suse, openSUSE Leap, ClearLinux, OracleLinux,
           AlmaLinux, Amazon]
      - {if: {since: "2.14"}, use: [RedHat, CentOS, Fedora, Ubuntu, Debian, Flatcar Container Linux by Kinvolk, Suse, ClearLinux, OracleLinux]}
      - use:
          [RedHat, CentOS, Fedora, Ubuntu, Debian, CoreOS, Coreos, Container Linux by CoreOS, Flatcar, Flatcar Container Linux by Kinvolk,
           Suse, ClearLinux, OracleLinux]
  containerd_supported_distributions:
    pick:
      - if: {since: "2.22"}
        use:
          [CentOS, OracleLinux, RedHat, Ubuntu, Debian, Fedora, AlmaLinux, Rocky, Amazon, Flatcar, Flatcar Container Linux by Kinvolk, Suse,
           openSUSE Leap, openSUSE Tumbleweed, Kylin Linux Advanced Server, UnionTech, UniontechOS, openEuler]
      - if: {since: "2.21"}
        use:
          [CentOS, OracleLinux, RedHat, Ubuntu, Debian, Fedora, AlmaLinux, Rocky, Amazon, Flatcar, Flatcar Container Linux by Kinvolk, Suse,
           openSUSE Leap, openSUSE Tumbleweed, Kylin Linux Advanced Server, UnionTech, openEuler]
      - if: {since: "2.20"}
        use:
          [CentOS, OracleLinux, RedHat, Ubuntu, Debian, Fedora, AlmaLinux, Rocky, Amazon, Flatcar, Flatcar Container Linux by Kinvolk, Suse,
           openSUSE Leap, openSUSE Tumbleweed, Kylin Linux Advanced Server]
      - if: {since: "2.18"}
        use:
          [CentOS, OracleLinux, RedHat, Ubuntu, Debian, Fedora, AlmaLinux, Rocky, Amazon, Flatcar, Flatcar Container Linux by Kinvolk, Suse,
           openSUSE Leap, openSUSE Tumbleweed]
      - {if: {since: "2.17"}, use: [CentOS, OracleLinux, RedHat, Ubuntu, Debian, Fedora, AlmaLinux, Amazon, Flatcar Container Linux by Kinvolk]}
      - {if: {since: "2.16"}, use: [CentOS, OracleLinux, RedHat, Ubuntu, Debian, Fedora, AlmaLinux, Amazon]}
      - {if: {since: "2.15"}, use: [CentOS, OracleLinux, RedHat, Ubuntu, Debian, Fedora]}
      - {if: {since: "2.14"}, use: [CentOS, RedHat, Ubuntu, Debian, Fedora]}
      - {use: [CentOS, RedHat, Ubuntu, Debian]}
  l_flatcar:
    pick:
      - {if: {since: "2.18"}, use: [Flatcar, Flatcar Container Linux by Kinvolk]}
      - {if: {since: "2.14"}, use: [Flatcar Container Linux by Kinvolk]}
      - {use: [CoreOS, Coreos, Container Linux by CoreOS, Flatcar, Flatcar Container Linux by Kinvolk]}

# Variables that the installer reads and nodefit does not, whose names would otherwise pass for slips.
lookalikes: [dns_cores_per_replica]

assertions:
  # Groups and hosts
  - group: kube_control_plane
    when: [*asserting, {not: {hosts: [kube_control_plane, 1]}}]
    message: the control plane has no host
    label: this group is empty
    stops: *groups-task
    stage: *at-the-start
    help: list one, three or five hosts in [kube_control_plane]; if another source fills the group, add that with -i

  - group: kube_node
    when: [{before: "2.25"}, *asserting, {not: {hosts: [kube_node, 1]}}]
    message: the cluster has no worker, which the installer refuses before 2.25
    label: this group is empty
    stops: *groups-task
    stage: *at-the-start
    help: list a host in [kube_node]; one of the control plane will do

  - &no-etcd
    <<: *on-the-first-host
    group: etcd
    when: [{group: etcd}, {not: {hosts: [etcd, 1]}}, *asserting, {not: *etcd-by-kubeadm}]
    message: the inventory has no host in [etcd]
    label: etcd has no host to run on
    stops: {pick: [{if: {since: "2.15"}, use: Stop if etcd group is empty in external etcd mode}, {use: "Stop if either kube-master, kube-node or etcd is empty"}]}
    help: list one, three or five hosts in [etcd]; those of the control plane will do

  - <<: *no-etcd
    group: kube_control_plane
    when: [{not: {group: etcd}}, *asserting, {not: *etcd-by-kubeadm}]
    message: the inventory has no group [etcd]
    label: etcd runs on these only if they are in [etcd] too

  - &even-etcd
    group: etcd
    when: [*asserting, {hosts: [etcd, 1]}, groups.etcd | length is even]
    message: "[etcd] has an even number of hosts, which the installer refuses"
    label: etcd needs a majority
    stops: Stop if even number of etcd hosts
    stage: *at-the-start
    help: list one, three or five hosts in [etcd]

  - <<: *even-etcd
    group: kube_control_plane
    when: [{since: "2.28"}, *asserting, {not: {group: etcd}}, groups.kube_control_plane | length is even]
    message: the control plane has an even number of hosts, which the installer refuses where there is no [etcd]
    label: etcd runs on these, and needs a majority

  - <<: *even-etcd
    when: [{since: "2.28"}, *asserting, {group: etcd}, {not: {hosts: [etcd, 1]}}, *etcd-by-kubeadm]
    message: "[etcd] is empty, and the installer takes none for an even number of hosts"
    label: this group is empty
    help: list the hosts of the control plane in [etcd], or remove the group

  - <<: *of-a-machine
    when: ["inventory_hostname is not match('[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')", *asserting]
    message: "`{{ inventory_hostname }}` cannot be the name of a node"
    label: only lower-case letters and digits, with `-` or `.` between them
    stops: Stop if bad hostname
    help: >-
      call it `{{ inventory_hostname | lower | regex_replace('[^a-z0-9.]+', '-') | regex_replace('^[-.]+|[-.]+$', '')
      | regex_replace('[-.]*[.][-.]*', '.') }}`, and put its address in `ansible_host`

  # Versions
  - <<: *on-every-host
    at: kube_version
    when: [{since: "2.28"}, *spelt-with-a-v, {any: [*asserting, {before: "2.29"}, {since: "2.31"}]}]
    message: "`kube_version` starts with a `v`, which the installer refuses from 2.28"
    label: write it without the `v`
    stops: {pick: [{if: {before: "2.29"}, use: &v-task Stop if some versions have a 'v' left at the start}, {use: &version-task Stop if unsupported version of Kubernetes}]}
    meant: kube_version[1:]

  - <<: *on-every-host
    at: kube_version
    when: [{before: "2.28"}, {not: *spelt-with-a-v}, *asserting]
    message: "`kube_version` does not start with a `v`, which the installer needs before 2.28"
    label: write it as `v{{ l_kubernetes }}`
    stops: *version-task
    meant: "'v' ~ kube_version if kube_version | string is match('[0-9]+[.][0-9]+[.][0-9]+$') else none"

  - <<: *on-every-host
    at: kube_version
    when: *too-old
    message: Kubernetes {{ kube_version }} is too old for this release of the installer
    label: the oldest that it installs is {{ kube_version_min_required }}
    stops: *version-task
    help: set `kube_version` to {{ kube_version_min_required }} or later, or name an earlier release with --release

  - <<: *on-every-host
    at: kube_version
    when: [{since: "2.31"}, *spelt-right, {not: *too-old}, {not: {set: kubelet_checksums}}]
    needs-named-release: true
    one-of:
      [1.35.4, 1.35.3, 1.35.2, 1.35.1, 1.35.0, 1.34.7, 1.34.6, 1.34.5, 1.34.4, 1.34.3, 1.34.2, 1.34.1, 1.34.0,
       1.33.11, 1.33.10, 1.33.9, 1.33.8, 1.33.7, 1.33.6, 1.33.5, 1.33.4, 1.33.3, 1.33.2, 1.33.1, 1.33.0]
    message: the installer has no checksums for Kubernetes {{ kube_version }}
    stops: &checksums-task Check if requested Kubernetes are supported

  - <<: *on-every-host
    each: [image_arch, host_architecture]
    at: $each
    when: [{since: "2.31"}, {any: ["'$each' == 'image_arch'", {not: {set: image_arch}}]}]
    one-of: [amd64, arm64, ppc64le]
    stops: *checksums-task

  - <<: *on-every-host
    each:
      [argocd, aws_ebs_csi_plugin, azure_csi_plugin, calico, calico_apiserver, calico_ctl, calico_typha, cert_manager, cilium_cli,
       cinder_csi_plugin, cni, dnsautoscaler, etcd, flannel, flannel_cni, gateway_api, gcp_pd_csi_plugin, helm, kube_ovn, kube_router, kube_vip,
       local_path_provisioner, local_volume_provisioner, metallb, metrics_server, multus, netcheck, pod_infra, runc, skopeo, yq]
    at: $each_version
    when: [{since: "2.28"}, {before: "2.29"}, $each_version | string is match('v')]
    message: "`$each_version` starts with a `v`, which 2.28 refuses"
    label: write it without the `v`
    stops: *v-task
    meant: $each_version[1:]

  - <<: *on-the-first-host
    at: containerd_version
    when:
      - {since: "2.16"}
      - {is: [container_manager, [containerd]]}
      - {not: {any: [{is: [containerd_version, [latest]]}, [{since: "2.18"}, {is: [containerd_version, [edge, stable]]}]]}}
      - (containerd_version | string | regex_search('^[0-9]+([.][0-9]+)*') or '0') is version('1.3.7', '<')
    message: "`containerd_version` is not a version from 1.3.7 on"
    label: the installer refuses this
    stops: Ensure minimum containerd version
    help: write a later version, with no `v` before it, or remove the variable

  # Variables that are gone
  - &removed
    <<: *on-the-first-host
    removed: {kubelet_static_pod_path: remove it}
    when: {since: "2.31"}
    message: "`$old` is no longer allowed"
    label: the installer stops if this is set at all
    stops: Fail if removed variables are used
    help: $new

  - <<: *removed
    removed: {etcd_kubeadm_enabled: "remove it; if it was true, set `etcd_deployment_type: kubeadm`"}
    when: [{since: "2.28"}, {before: "2.29"}]
    stops: Stop if etcd_kubeadm_enabled is defined

  - <<: *removed
    for: cluster
    once: false
    removed: {containerd_config: "remove it, and use the variables in the sample's group_vars/all/containerd.yml"}
    when: [{since: "2.16"}, {before: "2.28"}, *asserting]
    stops: Stop if using deprecated containerd_config variable

  - <<: [*of-calico, *removed]
    each:
      - {from: "2.19", names: {ipip: "remove it, and set `calico_ipip_mode` to Always, CrossSubnet or Never", ipip_mode: call it `calico_ipip_mode`}}
      - {from: "2.20", names: {calcio_ipam_autoallocateblocks: call it `calico_ipam_autoallocateblocks`}}
    removed: $names
    when: [{since: $from}, *calico-checked]
    stops: Stop if legacy encapsulation variables are detected ($old)

  - <<: *removed
    for: first-master
    once: false
    removed: {matallb_auto_assign: call it `metallb_auto_assign`}
    when: [{since: "2.20"}, {bare: metallb_enabled}]
    stops: Check that the deprecated 'matallb_auto_assign' variable is not used anymore
    stage: *at-the-add-ons

  # Options
  - &boolean
    <<: *on-the-first-host
    each:
      - {flag: download_run_once, if: []}
      - {flag: download_always_pull, if: []}
      - {flag: helm_enabled, if: []}
      - {flag: openstack_lbaas_enabled, if: []}
      - {flag: deploy_netchecker, if: {before: "2.31"}}
    at: $flag
    # Before 2.28 the value passes through a template, which makes a boolean of these two words.
    when: [$if, *asserting, $flag is not boolean, {any: [{since: "2.28"}, {not: {is: [$flag, ["True", "False"]]}}]}]
    message: "`$flag` is not a boolean, which the installer refuses"
    label: this is {{ 'text' if $flag is string else 'neither true nor false' }}
    stops: Stop if known booleans are set as strings
    help: write true or false without quotes in YAML, True or False in an INI file, or pass JSON to -e
    meant: $flag | bool if $flag | string | lower in ['true', 'false', 'yes', 'no', '1', '0'] else none

  - <<: *on-the-first-host
    at: kube_network_plugin
    when: {any: [{since: "2.28"}, *asserting]}
    one-of:
      pick:
        - {if: {since: "2.29"}, use: [calico, cilium, cloud, cni, custom_cni, flannel, kube-ovn, kube-router, macvlan, none]}
        - {if: {since: "2.27"}, use: [calico, cilium, cloud, cni, custom_cni, flannel, kube-ovn, kube-router, macvlan, none, weave]}
        - {if: {since: "2.22"}, use: [calico, cilium, cloud, cni, custom_cni, flannel, kube-ovn, kube-router, macvlan, weave]}
        - {if: {since: "2.18"}, use: [calico, canal, cilium, cloud, cni, flannel, kube-ovn, kube-router, macvlan, weave]}
        - {if: {since: "2.15"}, use: [calico, canal, cilium, cloud, cni, flannel, kube-ovn, kube-router, macvlan, ovn4nfv, weave]}
        - {if: {since: "2.14"}, use: [calico, canal, cilium, cloud, cni, contiv, flannel, kube-ovn, kube-router, macvlan, ovn4nfv, weave]}
        - {use: [calico, canal, cilium, cloud, cni, contiv, flannel, kube-ovn, kube-router, macvlan, weave]}
    stops: {pick: [{if: {since: "2.28"}, use: *options-task}, {use: Stop if unknown network plugin}]}

  - <<: *on-the-first-host
    each:
      - {name: dns_mode, values: [coredns, coredns_dual, manual, none], task: Stop if unknown dns mode}
      - {name: cert_management, values: [script, none], task: Stop if unknown cert_management}
      - {name: resolvconf_mode, values: [docker_dns, host_resolvconf, none], task: Stop if unknown resolvconf_mode}
      - name: kube_proxy_mode
        values: {pick: [{if: {since: "2.28"}, use: [iptables, ipvs, nftables]}, {use: [iptables, ipvs]}]}
        task: Stop if unknown kube proxy mode
      - name: container_manager
        values: {pick: [{if: {since: "2.19"}, use: [containerd, crio, docker]}]}
        task: Stop if container manager is not docker, crio or containerd
    at: $name
    one-of: $values
    stops: {pick: [{if: {since: "2.28"}, use: *options-task}, {use: $task}]}

  - <<: *on-every-host
    at: etcd_deployment_type
    when: *etcd-type-checked
    one-of: {pick: [{if: {since: "2.19"}, use: [host, docker, kubeadm]}, {use: [host, docker]}]}
    stops: {pick: [{if: {since: "2.28"}, use: *options-task}]}

  - <<: *on-every-host
    at: [etcd_deployment_type, container_manager]
    when: [{since: "2.15"}, *etcd-type-checked, {is: [etcd_deployment_type, [docker]]}, {not: {is: [container_manager, [docker]]}}]
    message: etcd is to run in Docker, but the container runtime is {{ container_manager }}
    label: "`etcd_deployment_type` is docker, and `container_manager` is not"
    stops: {pick: [{if: {since: "2.28"}, use: *options-task}]}
    help: "set `etcd_deployment_type: host`"

  - <<: *on-every-host
    at: etcd_kubeadm_enabled
    when: [{before: "2.15"}, {bare: etcd_kubeadm_enabled}, {not: {bare: kubeadm_control_plane}}]
    message: kubeadm is to run etcd, but not to join the control plane
    label: this needs `kubeadm_control_plane`
    stops: Stop if kubeadm etcd mode is enabled but experimental control plane is not
    help: "set `kubeadm_control_plane: true`"

  - <<: *on-every-host
    at: download_localhost
    when: [{since: "2.13"}, {bare: download_localhost}, {not: {bare: download_run_once}}]
    message: "`download_localhost` is on, and `download_run_once` is not"
    label: this works only with `download_run_once`
    stops: download_localhost requires enable download_run_once
    help: "set `download_run_once: true`"

  - <<: *on-every-host
    each: [download_run_once, download_force_cache]
    at: $each
    when: [{since: "2.13"}, {before: "2.15"}, $each | d, {not: {is: [container_manager, [docker]]}}]
    message: "`$each` works only with Docker on this release"
    label: the container runtime is {{ container_manager }}
    stops: Stop if download_localhost is enabled when container_manager not docker
    help: "set `$each: false`"

  - <<: *on-every-host
    at: kata_containers_enabled
    when: [{since: "2.15"}, {bare: kata_containers_enabled}, {is: [container_manager, [docker]]}]
    message: Kata Containers does not work with Docker
    label: this needs containerd or CRI-O
    stops: Stop if kata_containers_enabled is enabled when container_manager is docker
    help: set `container_manager` to containerd or crio

  - <<: *on-every-host
    at: kube_version
    when:
      - [{since: "2.18"}, {before: "2.20"}, {any: [{before: "2.19"}, {bare: kata_containers_enabled}]}]
      - kata_containers_version is version('2.3.0', '>=') and l_kubernetes is version('1.22.0', '<=')
    message: Kata Containers {{ kata_containers_version }} needs a Kubernetes later than 1.22.0
    stops: Stop if kata_containers_version is >= 2.3.0 and kube_version < 1.22.0
    help: raise `kube_version`, or set `kata_containers_version` below 2.3.0

  - <<: *on-every-host
    at: gvisor_enabled
    when: [{since: "2.17"}, {bare: gvisor_enabled}, {not: {is: [container_manager, [containerd]]}}]
    message: gVisor works only with containerd
    label: the container runtime is {{ container_manager }}
    stops: Stop if gvisor_enabled is enabled when container_manager is not containerd
    help: "set `container_manager: containerd`"

  # The default of `auto_renew_certificates` is in a role that this play lacks, so the task fails without a value too.
  - <<: *on-every-host
    at: [auto_renew_certificates, kube_external_ca_mode]
    when: [{since: "2.19"}, {bare: kube_external_ca_mode}, *asserting, auto_renew_certificates | d(true)]
    message: certificates come from an outside authority, and `auto_renew_certificates` is not set to false
    label: the cluster cannot renew such certificates itself
    stops: Stop if auto_renew_certificates is enabled when certificates are managed externally
    help: "set `auto_renew_certificates: false` wherever `kube_external_ca_mode` is set"

  - <<: *on-every-host
    at: kube_apiserver_enable_admission_plugins
    when: [{since: "2.21"}, {before: "2.28"}, "',' in kube_apiserver_enable_admission_plugins | first | d"]
    message: several admission plugins are written as one item, with commas
    label: the installer refuses this
    stops: Stop if using deprecated comma separated list for admission plugins
    help: make each plugin an item of the list

  - <<: *on-every-host
    each:
      - {what: the dashboard, if: [{before: "2.31"}, {bare: dashboard_enabled}], task: Stop if RBAC is not enabled when dashboard is enabled}
      - {what: Oracle's cloud controller, if: *in-tree-oci, task: Stop if RBAC is not enabled when OCI cloud controller is enabled}
      - what: an API server with no insecure port
        if: &no-insecure-port [{before: "2.20"}, "'kube_control_plane' in group_names", kube_apiserver_insecure_port | d(0) == 0]
        task: &insecure-port-task Stop if RBAC and anonymous-auth are not enabled when insecure port is disabled
    at: *rbac-variables
    when: [$if, *asserting, {not: {bare: rbac_enabled}}]
    message: RBAC is off, and $what needs it
    label: this leaves RBAC off
    stops: $task
    help: list RBAC among the API server's authorizers, and leave `rbac_enabled` unset

  - <<: *on-every-host
    at: kube_api_anonymous_auth
    when: [*no-insecure-port, *asserting, not kube_api_anonymous_auth]
    message: anonymous requests are off, and the installer needs them where the API server has no insecure port
    stops: *insecure-port-task
    help: "set `kube_api_anonymous_auth: true`"

  - <<: *on-every-host
    at: dynamic_kubelet_configuration
    when: [{since: "2.17"}, {before: "2.20"}, dynamic_kubelet_configuration | d, "l_kubernetes is version('1.22.0', '>=')"]
    message: "`dynamic_kubelet_configuration` cannot be used from Kubernetes 1.22"
    stops: Stop when dynamic_kubelet_configuration enabled for kubernetes >= 1.22
    help: remove it

  - <<: *on-every-host
    at: [kubelet_shutdown_grace_period, kubelet_shutdown_grace_period_critical_pods]
    when:
      - [{since: "2.17"}, {before: "2.18"}, "l_kubernetes is version('1.21.0', '>=')"]
      - kubelet_shutdown_grace_period <= kubelet_shutdown_grace_period_critical_pods
    message: the time to shut a node down is not greater than its part for critical pods
    label: the installer compares the two as text, letter by letter
    stops: Stop when ShutdownGracePeriod less than ShutdownGracePeriodCriticalPods
    help: make `kubelet_shutdown_grace_period` the greater, and write both with as many digits

  # Address ranges
  - <<: *on-the-first-host
    each:
      - {name: kube_pods_subnet, like: 10.233.64.0/18, if: *ipv4}
      - {name: kube_service_addresses, like: 10.233.0.0/18, if: *ipv4}
      - {name: kube_pods_subnet_ipv6, like: "fd85:ee78:d8a6:8607::1:0/112", if: [{since: "2.28"}, *ipv6]}
      - {name: kube_service_addresses_ipv6, like: "fd85:ee78:d8a6:8607::1000/116", if: [{since: "2.28"}, *ipv6]}
    at: $name
    when: [$if, not $name | ipaddr('net')]
    message: "`$name` is not a range of addresses"
    label: this must be the first address of a network, with the length of its prefix
    stops: Check that $name is a network range
    help: >-
      write it like {{ ($name | ipaddr('network')) ~ '/' ~ ($name | ipaddr('prefix'))
      if $name | ipaddr and ($name | ipaddr('network')) != ($name | ipaddr | split('/') | first) else '$like' }}

  - <<: *on-the-first-host
    each: *families
    at: [$pods, $services]
    when: [$if, $pods | ipaddr('net'), $services | ipaddr('net'), $pods | ipaddr($services)]
    message: the pods' addresses, {{ $pods }}, lie within the services', {{ $services }}
    label: the two ranges must be apart
    stops: Check that $pods does not collide with $services
    help: move `$pods` or `$services` to a range outside the other

  - <<: *on-the-first-host
    each: *families
    at: [$pods, $block, kube_network_plugin]
    when:
      - [$if, *blocks-counted, $pods | ipaddr('net'), $block is number]
      - $block < $pods | ipaddr('prefix') or 2 ** ([$block - $pods | ipaddr('prefix'), 32] | min) < groups.k8s_cluster | length
    message: the pods' range, {{ $pods }}, is too small to give each node a /{{ $block }}
    label: >-
      there is room for {{ 0 if $block < $pods | ipaddr('prefix') else 2 ** ($block - $pods | ipaddr('prefix')) }},
      and the cluster has {{ groups.k8s_cluster | length }}
    stops: {pick: [{if: {before: "2.28"}, use: Check that IP range is enough for the nodes}]}
    help: >-
      widen `$pods` to a /{{ $block - (l_powers_of_two | select('lt', groups.k8s_cluster | length) | list | length) }},
      or raise `$block`

  - <<: *on-the-first-host
    each: *families
    at: $block
    when: [$if, *blocks-counted, $block is not number]
    message: "`$block` is not a number, and the installer cannot count with it"
    label: the task that counts the nodes' ranges fails on this
    help: write a number without quotes, or pass JSON to -e

  - for: nodes
    at: [kubelet_max_pods, kube_network_node_prefix]
    when:
      - [*asserting, *ipv4, {any: [{before: "2.13"}, {not: *calico}]}]
      - {any: [{before: "2.28"}, {not: {is: [kube_network_plugin, [none]]}}]}
      - kubelet_max_pods | int > 2 ** ([32 - kube_network_node_prefix | int, 0] | max) - 2
    message: a node may run {{ kubelet_max_pods }} pods, which is more than its /{{ kube_network_node_prefix }} has addresses for
    label: there are addresses for {{ 2 ** ([32 - kube_network_node_prefix | int, 1] | max) - 2 }}
    stops: Guarantee that enough network address space is available for all pods
    stage: *at-the-start
    help: >-
      lower `kubelet_max_pods` to that, or set `kube_network_node_prefix` to
      {{ 32 - (l_powers_of_two | select('lt', kubelet_max_pods | int + 2) | list | length) }}

  # The machines, if their facts are given
  - <<: *of-a-machine
    when: [ansible_service_mgr != 'systemd', *asserting]
    message: "{{ inventory_hostname }} does not run systemd"
    label: its services are managed by {{ ansible_service_mgr }}
    stops: Stop if non systemd OS type
    help: give it a system that uses systemd

  - &system-refused
    <<: *of-a-machine
    when: [l_system not in supported_os_distributions, *asserting, {any: [{before: "2.22"}, &only-known-systems not allow_unsupported_distribution_setup | d]}]
    message: "{{ inventory_hostname }} runs {{ l_system }}, which the installer does not support"
    label: the installer refuses this host
    stops: {pick: [{if: {since: "2.22"}, use: Stop if the os does not support}, {use: Stop if unknown OS}]}
    help: "give it another system; from 2.22, `allow_unsupported_distribution_setup: true` lets the installer try"

  - <<: *system-refused
    for: nodes
    when:
      - [{before: "2.28"}, *with-a-runtime, {is: [container_manager, [containerd]]}, {any: [{before: "2.22"}, *only-known-systems]}]
      - ansible_distribution not in containerd_supported_distributions
      - {any: [l_system in supported_os_distributions, {not: *asserting}]}
    message: "{{ inventory_hostname }} runs {{ ansible_distribution }}, on which the installer does not set up containerd"
    stops: Fail containerd setup if distribution is not supported
    stage: *at-the-runtime

  - <<: *of-a-machine
    each:
      - {members: kube_control_plane, least: minimal_master_memory_mb, role: the control plane}
      - {members: kube_node, least: minimal_node_memory_mb, role: a worker}
    when: [ansible_memtotal_mb < $least, "'$members' in group_names", *asserting]
    message: "{{ inventory_hostname }} has too little memory for $role"
    label: it has {{ ansible_memtotal_mb }} MB
    stops: Stop if memory is too small
    help: give it at least {{ $least }} MB, which is `$least`

  - for: cluster
    at: ip
    when: [*asserting, ip not in ansible_all_ipv4_addresses, {any: [{before: "2.20"}, ip not in ansible_all_ipv6_addresses]}]
    message: "{{ inventory_hostname }} does not have the address {{ ip }}"
    label: "`ip` must be one of the host's own addresses"
    stops: Stop if ip var does not match local ips
    stage: *on-the-hosts
    help: use one of {{ ansible_all_ipv4_addresses | join(', ') }}; an address that only leads to the host goes in `access_ip`

  - <<: *of-a-machine
    each:
      - {what: Cilium, least: l_cilium_kernel, if: *with-cilium, then: *on-the-hosts}
      - {what: kube-proxy's nftables mode, least: "'5.13'", if: [{since: "2.28"}, {is: [kube_proxy_mode, [nftables]]}], then: *on-the-hosts}
      - what: Cilium's WireGuard
        least: "'5.6.0'"
        if: ["'k8s_cluster' in group_names", *cilium-encrypts, {is: [cilium_encryption_type, [wireguard]]}]
        then: *at-the-network
      - what: Flannel's WireGuard
        least: "'5.6.0'"
        if: [{since: "2.21"}, "'k8s_cluster' in group_names", {is: [kube_network_plugin, [flannel]]}, {is: [flannel_backend_type, [wireguard]]}]
        then: *at-the-network
    when: ["l_kernel is version($least, '<')", $if, *asserting]
    message: the kernel of {{ inventory_hostname }} is too old for $what
    label: it runs {{ ansible_kernel }}
    stops: Stop if kernel version is too low
    stage: $then
    help: give it Linux {{ $least }} or later

  - <<: *of-a-machine
    for: nodes
    when:
      - [{before: "2.15"}, *with-a-runtime, {is: [container_manager, [docker]]}]
      - ansible_os_family == 'Debian' and l_kernel is version('3.10', '<')
    message: the kernel of {{ inventory_hostname }} is too old for Docker
    label: it runs {{ ansible_kernel }}
    stops: check for minimum kernel version
    stage: *at-the-runtime
    help: give it Linux 3.10 or later

  - <<: *of-a-machine
    at: [download_run_once, download_force_cache]
    when: [{since: "2.13"}, ansible_os_family in l_flatcar, download_run_once | d or download_force_cache | d]
    message: "{{ inventory_hostname }} runs {{ ansible_os_family }}, to which the installer cannot copy its downloads"
    label: this host must download for itself
    stops: Stop if download_localhost is enabled for Flatcar Container Linux
    help: turn off `download_run_once` and `download_force_cache`

  - at: metrics_server_resizer
    when: [{since: "2.18"}, {before: "2.19"}, ansible_architecture != 'x86_64', {not: {set: host_architecture}}, metrics_server_enabled, metrics_server_resizer]
    message: the resizer of the metrics server runs only on amd64
    label: "{{ inventory_hostname }} is {{ ansible_architecture }}"
    stage: *at-the-add-ons
    help: "set `metrics_server_resizer: false`"

  # Docker's DNS. A host's own resolv.conf can only add to these lists.
  - &docker-dns
    for: nodes
    at: searchdomains
    when:
      - &docker-resolves
        - [{since: "2.16"}, *with-a-runtime, {is: [container_manager, [docker]]}]
        - [{is: [resolvconf_mode, [docker_dns]]}, {not: {is: [dns_mode, [none]]}}]
      - {not: {set: docker_dns_search_domains}}
      - searchdomains | reject('match', '(default[.])?svc[.]') | unique | list | length > 4
    message: Docker would get more than six search domains
    label: the cluster's own two are added to these
    stops: Too many search domains
    stage: *at-the-runtime
    help: "list at most four, or set `resolvconf_mode: host_resolvconf`"

  - <<: *docker-dns
    at: upstream_dns_servers
    when: [*docker-resolves, {is: [dns_mode, [coredns, coredns_dual]]}, docker_dns_servers_strict, upstream_dns_servers | unique | list | length > 2]
    message: Docker would get more than three name servers
    label: the cluster's own is added to these
    stops: Too many nameservers.
    help: "set `docker_dns_servers_strict: false`, and the first three are used"

  # Calico
  - <<: *of-calico
    at: calico_version
    when: [*calico, *asserting, {not: {any: [{set: calico_crds_archive_checksums}, {set: calico_crds_checksums}]}}]
    needs-named-release: true
    one-of:
      pick:
        - if: {since: "2.31"}
          use:
            [3.31.5, 3.31.4, 3.31.3, 3.31.2, 3.31.1, 3.31.0, 3.30.7, 3.30.6, 3.30.5, 3.30.4, 3.30.3, 3.30.2, 3.30.1, 3.30.0, 3.29.7, 3.29.6,
             3.29.5, 3.29.4, 3.29.3, 3.29.2, 3.29.1, 3.29.0]
        - if: {since: "2.30"}
          use:
            [3.30.6, 3.30.5, 3.30.4, 3.30.3, 3.30.2, 3.30.1, 3.30.0, 3.29.7, 3.29.6, 3.29.5, 3.29.4, 3.29.3, 3.29.2, 3.29.1, 3.29.0, 3.28.5,
             3.28.4, 3.28.3, 3.28.2, 3.28.1, 3.28.0]
        - if: {since: "2.29"}
          use:
            [3.30.5, 3.30.4, 3.30.3, 3.30.2, 3.30.1, 3.30.0, 3.29.7, 3.29.6, 3.29.5, 3.29.4, 3.29.3, 3.29.2, 3.29.1, 3.29.0, 3.28.5, 3.28.4,
             3.28.3, 3.28.2, 3.28.1, 3.28.0]
        - if: {since: "2.28"}
          use:
            [3.29.5, 3.29.4, 3.29.3, 3.29.2, 3.29.1, 3.29.0, 3.28.5, 3.28.4, 3.28.3, 3.28.2, 3.28.1, 3.28.0, 3.27.5, 3.27.4, 3.27.3, 3.27.2,
             3.27.1, 3.27.0]
        - if: {since: "2.27"}
          use:
            [v3.29.4, v3.29.3, v3.29.2, v3.29.1, v3.29.0, v3.28.3, v3.28.2, v3.28.1, v3.28.0, v3.27.5, v3.27.4, v3.27.3, v3.27.2, v3.27.1,
             v3.27.0, v3.26.5, v3.26.4, v3.26.3, v3.26.2, v3.26.1, v3.26.0, v3.25.2]
        - if: {since: "2.26"}
          use:
            [v3.28.1, v3.28.0, v3.27.3, v3.27.2, v3.27.1, v3.27.0, v3.26.4, v3.26.3, v3.26.2, v3.26.1, v3.26.0, v3.25.2, v3.25.1, v3.25.0,
             v3.24.6, v3.24.5, v3.24.4, v3.24.3, v3.24.2, v3.24.1, v3.24.0, v3.23.5, v3.23.4]
        - if: {since: "2.25"}
          use:
            [v3.27.4, v3.27.3, v3.27.2, v3.27.1, v3.27.0, v3.26.4, v3.26.3, v3.26.2, v3.26.1, v3.26.0, v3.25.2, v3.25.1, v3.25.0, v3.24.6,
             v3.24.5, v3.24.4, v3.24.3, v3.24.2, v3.24.1, v3.24.0, v3.23.5, v3.23.4]
        - if: {since: "2.24"}
          use:
            [v3.26.4, v3.26.3, v3.26.2, v3.26.1, v3.26.0, v3.25.2, v3.25.1, v3.25.0, v3.24.6, v3.24.5, v3.24.4, v3.24.3, v3.24.2, v3.24.1,
             v3.24.0, v3.23.5, v3.23.4, v3.23.3, v3.23.2, v3.23.1, v3.23.0, v3.22.5, v3.22.4, v3.22.3]
        - if: {since: "2.23"}
          use:
            [v3.26.1, v3.26.0, v3.25.2, v3.25.1, v3.25.0, v3.24.6, v3.24.5, v3.24.4, v3.24.3, v3.24.2, v3.24.1, v3.24.0, v3.23.5, v3.23.4,
             v3.23.3, v3.23.2, v3.23.1, v3.23.0, v3.22.5, v3.22.4, v3.22.3]
        - {if: {since: "2.22"}, use: [v3.25.1, v3.25.0, v3.24.6, v3.24.5, v3.23.3, v3.22.4]}
        - {if: {since: "2.21"}, use: [v3.24.5, v3.23.3, v3.22.4]}
        - {if: {since: "2.20"}, use: [v3.23.3, v3.22.4, v3.21.6]}
        - {if: {since: "2.19"}, use: [v3.23.1, v3.22.3, v3.21.5, v3.20.4, v3.19.4]}
        - {if: {since: "2.18"}, use: [v3.21.2, v3.20.3, v3.19.3, v3.18.6]}
        - {if: {since: "2.17"}, use: [v3.20.0, v3.19.2, v3.18.5, v3.17.5]}
    message: the installer has no checksums for Calico {{ calico_version }}
    stops: Stop if supported Calico versions
    stage: *on-the-hosts

  - <<: *on-the-first-host
    at: calico_version
    when: [{before: "2.18"}, *calico, "(calico_version | string | regex_search('^v[0-9]+([.][0-9]+)*') or 'v0')[1:] is version(l_oldest_calico, '<')"]
    message: "`calico_version` is not a version from v{{ l_oldest_calico }} on"
    stops: Ensure minimum calico version
    help: write a later version, with a `v` before it, or remove the variable

  - <<: *of-calico
    each:
      - {name: calico_network_backend, values: [bird, vxlan, none], if: {since: "2.13"}, task: Check calico network backend defined correctly}
      - {name: calico_ipip_mode, values: &modes [Always, CrossSubnet, Never], if: {since: "2.13"}, task: &modes-task Check ipip and vxlan mode defined correctly}
      - {name: calico_vxlan_mode, values: *modes, if: {since: "2.13"}, task: *modes-task}
      - {name: ipip_mode, values: *modes, if: [{before: "2.19"}, {any: [{before: "2.13"}, {not: {set: calico_ipip_mode}}]}], task: *modes-task}
      - {name: calico_ipip_mode_ipv6, values: [Never], if: [{since: "2.19"}, *ipv6], task: Check ipip mode is Never for calico ipv6}
    at: $name
    when: [$if, *calico-checked]
    one-of: $values
    stops: $task

  - <<: *of-calico
    at: [calico_ipip_mode, calico_vxlan_mode]
    when: [{since: "2.13"}, *calico-checked, {is: [calico_ipip_mode, &tunnels [Always, CrossSubnet]]}, {is: [calico_vxlan_mode, *tunnels]}]
    message: Calico is to use both IP in IP and VXLAN, and can use only one
    label: "`calico_ipip_mode` is {{ calico_ipip_mode }}, and `calico_vxlan_mode` is {{ calico_vxlan_mode }}"
    stops: Check ipip and vxlan mode if simultaneously enabled
    help: set one of the two to Never

  - <<: *of-calico
    at: calico_pool_name
    when: [*calico-checked, "calico_pool_name | string is not match('[-A-Za-z0-9_.]{2,63}$')"]
    message: "`calico_pool_name` cannot be the name of a pool"
    stops: calico_pool_name contains invalid characters
    help: use 2 to 63 letters, digits, `-`, `_` or `.`

  - <<: *of-calico
    each: [typha_enabled, calico_apiserver_enabled]
    at: $each
    when: [{since: "2.19"}, *calico-checked, {bare: $each}, {not: {is: [calico_datastore, [kdd]]}}]
    message: "`$each` needs Calico to keep its data in Kubernetes"
    label: "`calico_datastore` is {{ calico_datastore }}"
    stops: Check kdd calico_datastore if $each
    help: "set `calico_datastore: kdd`"

  - &reflectors
    <<: *of-calico
    group: calico_rr
    when: [&reflecting [*calico-checked, {bare: peer_with_calico_rr}, "inventory_hostname == groups.kube_control_plane[0]"], {not: {set: cluster_id}}]
    message: Calico is to use route reflectors, and `cluster_id` is not set
    label: route reflectors need an ID for their cluster
    stops: {pick: [{if: {since: "2.25"}, use: Check that cluster_id is set and a valid IPv4 address if calico_rr enabled}, {use: Check that cluster_id is set if calico_rr enabled}]}
    stage: *on-the-hosts
    help: set `cluster_id` to an IPv4 address, such as 1.0.0.1, for the reflectors and their nodes

  - <<: *reflectors
    group: null
    at: cluster_id
    when: [{since: "2.25"}, *reflecting, cluster_id is not ipv4]
    message: "`cluster_id` is not an IPv4 address"
    label: route reflectors need their ID in that form

  - each:
      - {pool: calico_pool_cidr, range: kube_pods_subnet, if: *ipv4}
      - {pool: calico_pool_cidr_ipv6, range: kube_pods_subnet_ipv6, if: *ipv6}
    at: $pool
    when: [*calico, $if, $range | ipaddr('net'), not $pool | ipaddr($range)]
    message: Calico's pool, {{ $pool }}, is not within the pods' range, {{ $range }}
    stops: Ensure that $pool is within $range when defined
    stage: *at-the-network
    help: choose a part of `$range`, or remove `$pool` to use all of it

  - &calico-on-azure
    <<: *on-every-host
    at: cloud_provider
    when: [{before: "2.16"}, *in-tree-azure, *calico, *asserting]
    message: this release does not install Calico on Azure
    label: the network plugin is Calico
    stops: Stop if incompatible network plugin and cloudprovider
    help: set `kube_network_plugin` to another plugin

  - <<: *calico-on-azure
    when: [{since: "2.16"}, *in-tree-azure, *calico, *asserting, {not: [{is: [calico_ipip_mode, [Never]]}, {is: [calico_vxlan_mode, *tunnels]}]}]
    message: on Azure, Calico must use VXLAN and not IP in IP
    help: "set `calico_ipip_mode: Never` and `calico_vxlan_mode: Always`"

  - <<: *on-every-host
    at: calico_bpf_enabled
    when: [{since: "2.17"}, {before: "2.18"}, *calico, *asserting, calico_bpf_enabled | d, {not: {bare: kube_proxy_remove}}]
    message: Calico's eBPF mode cannot run beside kube-proxy
    stops: Stop if kube-proxy is enabled when using eBPF dataplane
    help: "set `kube_proxy_remove: true`"

  # Cilium, and a plugin of the user's own
  - <<: *of-cilium
    at: [cilium_ipsec_key, cilium_encryption_enabled, cilium_ipsec_enabled]
    when:
      - any:
          - [*cilium-encrypts, {is: [cilium_encryption_type, [ipsec]]}]
          - [{since: "2.16"}, {before: "2.19"}, *with-cilium, {bare: cilium_ipsec_enabled}]
      - [{is: [cilium_tunnel_mode, [vxlan]]}, {not: {set: cilium_ipsec_key}}]
    message: Cilium is to encrypt with IPsec, and `cilium_ipsec_key` is not set
    label: IPsec needs a key
    help: set `cilium_ipsec_key`, as Kubespray's page on Cilium describes

  - <<: *of-cilium
    at: cilium_ipsec_enabled
    when: [*cilium-checked, {bare: cilium_ipsec_enabled}, {not: {is: [cilium_encryption_type, [ipsec]]}}]
    message: "`cilium_ipsec_enabled` is on, but `cilium_encryption_type` is {{ cilium_encryption_type }}"
    label: this is the old way to ask for IPsec
    stops: Stop if `cilium_ipsec_enabled` is defined and `cilium_encryption_type` is not `ipsec`
    help: remove `cilium_ipsec_enabled`; `cilium_encryption_enabled` turns encryption on

  - <<: *of-cilium
    at: cilium_encryption_type
    when: *cilium-encrypts
    one-of: [ipsec, wireguard]
    stops: Stop if bad encryption type

  - <<: *of-cilium
    at: cilium_identity_allocation_mode
    when: *cilium-checked
    one-of: [crd, kvstore]
    stops: Stop if bad Cilium identity allocation mode

  - <<: *of-cilium
    at: cilium_cluster_id
    when: [*cilium-checked, cilium_cluster_id is not number or cilium_cluster_id < 0 or cilium_cluster_id > 255]
    message: "`cilium_cluster_id` is not a number from 0 to 255"
    stops: Stop if bad Cilium Cluster ID
    help: write such a number, without quotes; before ansible-core 2.19 a template gives text, even with `| int`

  - <<: *of-cilium
    at: cilium_hubble_event_buffer_capacity
    when:
      - [{since: "2.26"}, *with-cilium]
      - cilium_hubble_event_buffer_capacity not in [1, 3, 7, 15, 31, 63, 127, 255, 511, 1023, 2047, 4095, 8191, 16383, 32767, 65535]
    message: Hubble's buffer cannot have this capacity
    label: this must be a number that is one less than a power of two, up to 65535
    stops: Stop if cilium_hubble_event_buffer_capacity is not a power of 2 minus 1 and is not between 1 and 65535
    help: write one such as 4095 or 8191, without quotes

  - for: {pick: [{if: {since: "2.29"}, use: nodes}, {use: all}]}
    at: cilium_version
    when: [{since: "2.28"}, {any: [{before: "2.29"}, *with-cilium]}, cilium_version | string is match('v')]
    stops: {pick: [{if: {before: "2.29"}, use: *v-task}]}
    stage: {pick: [{if: {since: "2.29"}, use: *at-the-network}, {use: "at once, before it changes a host"}]}
    message: "`cilium_version` starts with a `v`, which the installer refuses from 2.28"
    label: write it without the `v`
    meant: cilium_version[1:]

  - <<: *of-cilium
    at: cilium_version
    when:
      - {any: [[{since: "2.20"}, *with-cilium], [*cilium-encrypts, {is: [cilium_encryption_type, [wireguard]]}]]}
      - (cilium_version | string | regex_search('[0-9]+([.][0-9]+)*') or '0') is version(cilium_min_version_required | string, '<')
    message: "`cilium_version` is not a version from {{ cilium_min_version_required }} on"
    help: write a later version, or remove the variable

  - for: nodes
    at: [custom_cni_manifests, kube_network_plugin]
    when:
      - [{since: "2.22"}, {is: [kube_network_plugin, [custom_cni]]}, {not: {given: custom_cni_manifests}}]
      - {any: [{before: "2.24"}, {not: {given: custom_cni_chart_release_name}}]}
    message: the network plugin is `custom_cni`, and nothing is given to install
    label: this needs manifests or a chart
    stops: Check Custom CNI Manifests
    stage: *at-the-network
    help: list files in `custom_cni_manifests`; from 2.24, `custom_cni_chart_release_name` and its fellows name a chart instead

  # Load balancers and the registry
  - at: metallb_enabled
    when: [{since: "2.14"}, {bare: metallb_enabled}, *without-strict-arp]
    message: MetalLB needs strict ARP where kube-proxy uses IPVS
    label: "`kube_proxy_mode` is ipvs, and `kube_proxy_strict_arp` is off"
    stops: Check cluster settings for MetalLB
    stage: *at-the-add-ons
    help: "set `kube_proxy_strict_arp: true`"

  - at: metallb_protocol
    when: [{since: "2.19"}, {before: "2.22"}, {bare: metallb_enabled}, {is: [metallb_protocol, [bgp]]}, {bare: metallb_speaker_enabled}, {not: {given: metallb_peers}}]
    message: MetalLB is to speak BGP, and has no peers
    label: this needs `metallb_peers`
    stops: Check BGP peers for MetalLB
    stage: *at-the-add-ons
    help: list the routers in `metallb_peers`

  - &kube-vip
    for: masters
    at: kube_vip_arp_enabled
    when: [{since: "2.20"}, {bare: kube_vip_enabled}, {bare: kube_vip_arp_enabled}, *without-strict-arp]
    message: kube-vip needs strict ARP where kube-proxy uses IPVS
    label: "`kube_proxy_mode` is ipvs, and `kube_proxy_strict_arp` is off"
    stops: Check cluster settings for kube-vip
    stage: *at-the-kubelet
    help: "set `kube_proxy_strict_arp: true`"

  # Its default is in a role that this play lacks.
  - <<: *kube-vip
    at: kube_vip_enabled
    when: [{since: "2.20"}, {bare: kube_vip_enabled}, {not: {bare: kube_vip_arp_enabled}}, {is: [kube_proxy_mode, [ipvs]]}, {not: {set: kube_proxy_strict_arp}}]
    message: kube-vip's tasks read `kube_proxy_strict_arp`, which has no value there unless the inventory sets it
    label: the task fails on an undefined variable
    help: "set `kube_proxy_strict_arp: false`, as Kubespray's sample does"

  - <<: *kube-vip
    at: kube_vip_bgp_sourceif
    when:
      - [{since: "2.31"}, {bare: kube_vip_enabled}, {bare: kube_vip_bgp_enabled}]
      - kube_vip_bgp_sourceif | d('', true) | string | trim and kube_vip_bgp_sourceip | d('', true) | string | trim
    message: kube-vip is given both an interface and an address to speak BGP from
    label: only one of the two may be set
    stops: Check mutually exclusive BGP source settings
    help: remove `kube_vip_bgp_sourceif` or `kube_vip_bgp_sourceip`

  - at: registry_service_type
    when: &registry [{since: "2.18"}, {bare: registry_enabled}]
    one-of: [ClusterIP, LoadBalancer, NodePort]
    stops: check registry_service_type value
    stage: *at-the-add-ons

  - each: &registry-settings
      - {name: registry_service_cluster_ip, type: ClusterIP}
      - {name: registry_service_loadbalancer_ip, type: LoadBalancer}
      - {name: registry_service_nodeport, type: NodePort}
    at: $name
    when: [*registry, $name != '', {not: {is: [registry_service_type, [$type]]}}]
    message: "`$name` is only for a Service of the type $type"
    label: the registry's is of the type {{ registry_service_type }}
    stops: Stop if $name is defined when registry_service_type is not '$type'
    stage: *at-the-add-ons
    help: "remove it, or set `registry_service_type: $type`"

  - each: *registry-settings
    at: $name
    when: [{since: "2.19"}, *registry, $name is number or $name is none, {is: [registry_service_type, [$type]]}]
    message: "`$name` is not text, and the installer's check of it fails on that"
    label: the task asks for the length of this
    stage: *at-the-add-ons
    help: put it in quotes

  # Clouds
  - <<: *on-every-host
    at: cloud_provider
    when: [*asserting, {any: [{before: "2.27"}, {given: cloud_provider}]}]
    one-of:
      pick:
        - {if: {since: "2.27"}, use: [external]}
        - {if: {since: "2.18"}, use: [aws, azure, external, gce, oci, openstack, vsphere]}
        - {use: [aws, azure, external, gce, generic, oci, openstack, vsphere]}
    stops: {pick: [{if: {since: "2.23"}, use: Check cloud_provider value}, {use: check cloud_provider value}]}
    help: "from 2.27, a cloud needs `cloud_provider: external` and its name in `external_cloud_provider`"

  - <<: *on-every-host
    at: external_cloud_provider
    when: &cloud-named [{since: "2.27"}, *external-cloud, *asserting]
    one-of: [hcloud, huaweicloud, manual, oci, openstack, vsphere]
    stops: Check external_cloud_provider value

  - <<: *on-every-host
    at: cloud_provider
    when: [*cloud-named, {not: {set: external_cloud_provider}}]
    message: the cloud provider is external, and `external_cloud_provider` does not say which
    label: this needs `external_cloud_provider`
    stops: Check external_cloud_provider value
    help: set it to hcloud, huaweicloud, oci, openstack or vsphere, or to manual if you deploy the controller yourself

  - each:
      - {name: azure_cloud, values: [AzureChinaCloud, AzureGermanCloud, AzurePublicCloud, AzureUSGovernmentCloud], if: [{since: "2.14"}, *in-tree-azure], then: *at-the-kubelet}
      - {name: azure_loadbalancer_sku, values: [basic, standard], if: *in-tree-azure, then: *at-the-kubelet}
      - {name: oci_security_list_management, values: [All, Frontend, None], if: *in-tree-oci, then: *at-the-add-ons}
      - {name: external_oracle_load_balancer_security_list_management_mode, values: [All, Frontend, None], if: *oracle, then: *at-the-add-ons}
    at: $name
    when: $if
    one-of: $values
    stage: $then

  - <<: *boolean
    for: first-master
    once: false
    each:
      - {flag: azure_disable_outbound_snat, if: *in-tree-azure, then: *at-the-kubelet}
      - {flag: azure_exclude_master_from_standard_lb, if: *in-tree-azure, then: *at-the-kubelet}
      - {flag: azure_use_instance_metadata, if: *in-tree-azure, then: *at-the-kubelet}
      - {flag: azure_csi_use_instance_metadata, if: *azure-disks, then: *at-the-add-ons}
    when: [$if, $flag is not boolean]
    stops: check $flag is a bool
    stage: $then

  # Settings that have no default
  - each:
      - {name: metallb_ip_range, by: metallb_enabled, if: [{since: "2.14"}, {before: "2.22"}, {bare: metallb_enabled}]}
      - {name: gcp_pd_csi_sa_cred_file, by: gcp_pd_csi_enabled, if: [{since: "2.13"}, {bare: gcp_pd_csi_enabled}]}
      - {name: oci_subnet2_id, by: oci_cloud_controller_version, if: [*in-tree-oci, "oci_cloud_controller_version | d('0.7.0') is version('0.7.0', '<')"]}
    at: [$name, $by]
    when: [$if, {not: {given: $name}}]
    message: "`$name` has no value"
    label: the installer needs a value for `$name`
    stage: *at-the-add-ons
    help: set `$name`

  - &all-needed
    each:
      [tenant_id, subscription_id, aad_client_id, aad_client_secret, resource_group, location, subnet_name, security_group_name,
       vnet_name, vnet_resource_group]
    at: [azure_csi_$each, azure_csi_enabled]
    when: [*azure-disks, {not: {given: azure_csi_$each}}]
    message: Azure's disk driver has no `azure_csi_$each`
    label: the installer needs a value for that
    stage: *at-the-add-ons
    help: set it in the variables of the group `k8s_cluster`

  - &needed-on-azure
    <<: *all-needed
    for: nodes
    at: [azure_$each, cloud_provider]
    when: [*in-tree-azure, {not: {given: azure_$each}}]
    message: the cloud provider has no `azure_$each`
    stage: *at-the-kubelet

  - <<: *needed-on-azure
    each: [route_table_name, vmtype]
    when: [*in-tree-azure, {not: {given: azure_$each}}, {any: [{since: "2.13"}, "'$each' != 'vmtype'"]}]

  - &needed-on-oci
    <<: *all-needed
    each: [oci_compartment_id, oci_vnc_id, oci_subnet1_id]
    at: [$each, cloud_provider]
    when: [*in-tree-oci, {not: {given: $each}}]
    message: the cloud controller has no `$each`

  - <<: *needed-on-oci
    each: [oci_private_key, oci_region_id, oci_tenancy_id, oci_user_id, oci_user_fingerprint]
    when: [*in-tree-oci, {not: {given: oci_use_instance_principals}}, {not: {given: $each}}]

  - &needed-on-oracle
    <<: *all-needed
    each: [compartment, vcn, load_balancer_subnet1, load_balancer_subnet2]
    at: [external_oracle_$each, external_cloud_provider]
    when: [*oracle, {not: {given: external_oracle_$each}}]
    message: the cloud controller has no `external_oracle_$each`

  - <<: *needed-on-oracle
    each: [auth_key, auth_region, auth_tenancy, auth_user, auth_fingerprint]
    when: [*oracle, {not: {given: external_oracle_auth_use_instance_principals}}, {not: {given: external_oracle_$each}}]

  - &needed-on-vsphere
    <<: *all-needed
    each: [vcenter_ip, datacenter]
    at: [external_vsphere_$each, vsphere_csi_enabled, external_cloud_provider]
    when: [*on-vsphere, {not: {given: external_vsphere_$each}}]
    message: vSphere's add-ons have no `external_vsphere_$each`

  - <<: *needed-on-vsphere
    each: [user, password]
    when: [*on-vsphere, {any: [{before: "2.17"}, {set: external_vsphere_$each}]}, {not: {given: external_vsphere_$each}}]

  - at: external_vsphere_insecure
    when: [*on-vsphere, {not: {given: external_vsphere_insecure}}]
    message: the installer takes a false `external_vsphere_insecure` for a missing one
    label: this must be text
    stops: external_vsphere_insecure is missing
    stage: *at-the-add-ons
    help: write "false", with the quotes

  # Settings that have a default, mostly from the environment. Only an inventory that empties them is known to fail.
  - &emptied
    each:
      - {name: external_vsphere_vcenter_port, if: *on-vsphere}
      - {name: external_vsphere_kubernetes_cluster_id, if: [{since: "2.13"}, {bare: vsphere_csi_enabled}]}
      - {name: external_openstack_auth_url, if: *openstack}
      - {name: external_openstack_region, if: *openstack}
      - {name: external_openstack_username, if: [{before: "2.14"}, *openstack]}
      - {name: external_openstack_password, if: [{before: "2.14"}, *openstack]}
      - {name: cinder_auth_url, if: {bare: cinder_csi_enabled}}
      - {name: cinder_region, if: {bare: cinder_csi_enabled}}
      - {name: cinder_username, if: [{before: "2.17"}, {bare: cinder_csi_enabled}]}
      - {name: cinder_password, if: [{before: "2.17"}, {bare: cinder_csi_enabled}]}
      - {name: cinder_tenant_id, if: [{before: "2.13"}, {bare: cinder_csi_enabled}, {not: {set: cinder_trust_id}}]}
      - {name: external_huaweicloud_auth_url, if: *huawei}
      - {name: external_huaweicloud_region, if: *huawei}
      - {name: external_huaweicloud_project_id, if: *huawei}
      - {name: external_huaweicloud_access_key, if: *huawei}
      - {name: external_huaweicloud_secret_key, if: *huawei}
      - {name: upcloud_username, if: &upcloud-disks [{since: "2.19"}, {bare: upcloud_csi_enabled}]}
      - {name: upcloud_password, if: *upcloud-disks}
    at: $name
    when: [$if, {not: {given: $name}}]
    message: "`$name` is empty"
    label: the installer needs a value
    stage: *at-the-add-ons
    help: give it one, or remove it so that its default applies

  - &emptied-in-tree
    <<: *emptied
    for: nodes
    each: [auth_url, username, password, region]
    at: openstack_$each
    when: [{before: "2.27"}, {is: [cloud_provider, [openstack]]}, {not: {given: openstack_$each}}]
    message: "`openstack_$each` is empty"
    stage: *at-the-kubelet

  - <<: *emptied-in-tree
    each: [tenant_id]
    when: [{before: "2.27"}, {is: [cloud_provider, [openstack]]}, {not: {given: openstack_$each}}, {not: {set: openstack_trust_id}}]

  - <<: *emptied-in-tree
    each: [vcenter_ip, vcenter_port, user, password, datacenter, datastore, working_dir, insecure]
    at: vsphere_$each
    when: [{before: "2.27"}, {is: [cloud_provider, [vsphere]]}, {not: {given: vsphere_$each}}]
    message: "`vsphere_$each` is empty or false"

  # OpenStack takes an application credential, or else a user with a password, a project and a domain.
  # From 2.17, the environment may give the parts of the credential that the inventory does not set.
  - &login
    <<: *emptied
    each: *openstack-logins
    at: [$who_application_credential_id, $who_application_credential_name]
    when:
      - [$if, {given: $who_application_credential_name}, {not: {given: $who_application_credential_id}}]
      - {any: [{before: "2.17"}, {set: $who_application_credential_id}]}
    message: an application credential is named, and `$who_application_credential_id` is empty
    help: give the credential's ID, name and secret, or a user and a password

  - <<: *login
    at: [$who_application_credential_secret, $who_application_credential_name]
    when:
      - [$if, {given: $who_application_credential_name}, {not: {given: $who_application_credential_secret}}]
      - {any: [{before: "2.17"}, {set: $who_application_credential_secret}]}
    message: an application credential is named, and `$who_application_credential_secret` is empty

  - <<: *login
    at: $who_username
    when:
      - &as-a-user [$if, {any: [{before: "2.17"}, {set: $who_application_credential_name}]}, {not: {given: $who_application_credential_name}}]
      - {not: {given: $who_username}}
    message: "`$who_username` is empty, and no application credential is named"

  - <<: *login
    at: $who_password
    when:
      - [*as-a-user, {any: [{before: "2.17"}, {set: $who_application_credential_secret}]}]
      - {not: {any: [{given: $who_password}, {given: $who_application_credential_secret}]}}
    message: "`$who_password` is empty, and no application credential is named"

  - <<: *login
    at: $who_tenant_id
    when: [*as-a-user, {set: $who_tenant_name}, {not: {any: [{given: $who_tenant_id}, {given: $who_tenant_name}]}}]
    message: "`$who_tenant_id` and `$who_tenant_name` are both empty"

  - <<: *login
    at: $who_domain_id
    when: [*as-a-user, {set: $who_domain_name}, {not: {any: [{given: $who_domain_id}, {given: $who_domain_name}]}}]
    message: "`$who_domain_id` and `$who_domain_name` are both empty"
