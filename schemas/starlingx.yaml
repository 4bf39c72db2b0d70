# The charts of stx-openstack, from its manifests and its plugin. docs/starlingx.md gives the keys.
# A component is named by its path under the chart's `labels`. One that is not here makes no lasting pod.

off-by-default: [aodh, barbican, ceilometer, ceph-rgw, gnocchi, ironic, prometheus-openstack-exporter]

charts:
  aodh:
    api: &each-controller {count: controllers}
    evaluator: *each-controller
    listener: *each-controller
    notifier: *each-controller
  barbican: {api: *each-controller}
  ceilometer:
    central: {}
    notification: *each-controller
    compute: &daemon {kind: DaemonSet}
  ceph-rgw: {api: &up-to-each {count: up-to-controllers}}
  cinder: {api: *each-controller, scheduler: *each-controller, volume: *each-controller, backup: *up-to-each}
  fm-rest-api: {api: *each-controller}
  garbd: {server: {only: standard}}
  glance: {api: *up-to-each}
  gnocchi: {api: *each-controller}
  heat: {api: *each-controller, cfn: *each-controller, engine: *each-controller}
  helm-toolkit: {}
  horizon: {dashboard: {count: controllers, replicas: server}}
  ingress:
    server: {count: controllers, replicas: ingress}
    error_server: {count: controllers, replicas: error_page}
  ingress-nginx-openstack: {controller: *each-controller}
  ironic: {api: &if-enabled {count: controllers, only: enabled}, conductor: *if-enabled}
  keystone: {api: *each-controller}
  libvirt: {agent.libvirt: *daemon}
  mariadb:
    server: &stateful {kind: StatefulSet, count: controllers}
    controller: {}
  memcached: {server: *up-to-each}
  neutron:
    server: *each-controller
    rpc_server: *each-controller
    agent.dhcp: {kind: DaemonSet, switch: daemonset_dhcp_agent}
    agent.l3: {kind: DaemonSet, switch: daemonset_l3_agent}
    agent.metadata: {kind: DaemonSet, switch: daemonset_metadata_agent}
    ovs: {kind: DaemonSet, switch: daemonset_ovs_agent}
    sriov: {kind: DaemonSet, switch: daemonset_sriov_agent, only: labelled}
  nginx-ports-control: {}
  nova:
    agent.compute: *daemon
    api_metadata: *each-controller
    osapi: {count: controllers, switch: deployment_api_osapi}
    conductor: *each-controller
    scheduler: *each-controller
    novncproxy: *each-controller
  nova-api-proxy: {proxy: *each-controller}
  openvswitch: {ovs: *daemon}
  placement: {api: *each-controller, placement: *each-controller}
  prometheus-openstack-exporter: {openstack_exporter: {count: controllers, replicas: prometheus_openstack_exporter}}
  rabbitmq: {server: *stateful}
