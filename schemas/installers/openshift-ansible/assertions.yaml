# Where a fresh install with openshift-ansible stops. Read from the last tag of each release branch.
# This goes on from profile.yaml, and may use its anchors. The format is in docs/installer-profiles.md.

shared-by-assertions: []

defaults:
  skip_sanity_checks: false

# Variables that the installer reads and nodefit does not, whose names would otherwise pass for slips.
lookalikes:
  - openshift_metrics_cassandra_storage_types
  - openshift_storageclass_defaults
  - openshift_hosted_etcd_storage_create_pvc
  - openshift_logging_storage_create_pvc
  - openshift_loggingops_storage_create_pvc
  - openshift_metrics_storage_create_pvc
  - openshift_prometheus_storage_create_pvc
  - openshift_prometheus_alertmanager_storage_create_pvc
  - openshift_prometheus_alertbuffer_storage_create_pvc

assertions:
  # The installer's own checks
  - for: masters
    at: openshift_schedulable
    when: [{since: 3.9.30}, {not: openshift_schedulable}]
    message: a master is made unschedulable, which the installer refuses
    label: one such master is enough, whatever the others say
    stops: No schedulable masters found
    help: remove `openshift_schedulable` from every master; the project default keeps application pods off them

  - group: masters
    when:
      - {since: 3.11.155}
      - {any: [[{hosts: [masters, 2]}, {not: {hosts: [new_masters, 1]}}], {hosts: [new_masters, 2]}]}
      - {not: {given: openshift_master_cluster_hostname}}
    message: there are several masters, and no `openshift_master_cluster_hostname`
    label: this group has more than one host
    stops: openshift_master_cluster_hostname must be set when deploying multiple masters
    help: set `openshift_master_cluster_hostname` to the name of the load balancer in front of the masters

  - each: [ansible_service_broker, template_service_broker]
    at: $each_remove
    when: [{since: 3.7.0-0.192.0}, $each_remove, $each_install]
    message: "`$each_remove` is true, and so is `$each_install`"
    label: the broker is installed by default
    stops: Ensure $each_remove and $each_install are mutually exclusive
    help: set `$each_install` to false

  - each: [prometheus, grafana]
    at: openshift_hosted_$each_deploy
    when: [*prometheus-gone, openshift_hosted_$each_deploy, *supported-only]
    message: "`openshift_hosted_$each_deploy` is refused: builds from 3.11.24 dropped this component"
    label: cluster monitoring has taken its place
    stops: The inventory variables 'openshift_hosted_prometheus_deploy' and 'openshift_hosted_grafana_deploy' are no longer used.
    help: remove it; cluster monitoring is on by default, and `openshift_cluster_monitoring_operator_node_selector` places it

  - each:
      - {old: openshift_node_labels, new: the `labels` of a group in `openshift_node_groups`, since: "3.11"}
      - {old: openshift_node_kubelet_args, new: the `edits` of a group in `openshift_node_groups`, since: "3.11"}
      - {old: openshift_hostname, new: "`openshift_kubelet_name_override`", since: "3.10"}
      - *old-1
      - *old-2
      - *old-3
      - *old-4
      - *old-5
      - *old-6
      - *old-7
      - *old-8
      - *old-9
    for: cluster
    at: $old
    when: [{since: $since}, *refuses-removed]
    message: "`$old` has been removed, and the installer refuses it"
    label: refused whatever its value
    stops: "Found removed variables: $old"
    help: remove it; what it did now belongs in $new

  - each:
      - openshift_hosted_routers
      - openshift_additional_projects
      - openshift_crio_docker_gc_node_selector
      - openshift_builddefaults_json
      - openshift_buildoverrides_json
    for: cluster
    at: $each
    when: [{since: 3.11.0-0.5.0}, *sanity-checks, {invalid-json: $each}]
    message: "`$each` is a string that is not valid JSON"
    label: Ansible reads this as a string
    stops: Found invalid json format variables
    help: use double quotes inside it, or write it as a Python literal (True, not true) with no quotes around it

  - each:
      - {flags: *logging, name: es, title: Elasticsearch, id: logging-es}
      - {flags: *logging-ops, name: es_ops, title: Elasticsearch Ops, id: logging-es-ops}
    workload: $id
    when: [{since: 3.11.0-0.6.0}, $flags, {not: {set: openshift_logging_$name_nodeselector}}]
    message: logging is on, and `openshift_logging_$name_nodeselector` is not set
    label: from 3.11 this needs a selector for $title
    stops: A node selector is required for $title pods
    help: 'set `openshift_logging_$name_nodeselector`, for example to {"node-role.kubernetes.io/infra": "true"}'

  - each:
      - {group: glusterfs, native: *native-gluster, id: glusterfs}
      - {group: glusterfs_registry, native: *native-registry-gluster, id: glusterfs-registry}
    group: $group
    workload: $id
    when: [$native, {not: {hosts: [$group, 3]}}]
    message: native GlusterFS needs three hosts in [$group]
    label: this group has fewer
    stops: There must be at least three GlusterFS nodes specified
    help: add storage hosts to [$group] and to [nodes]

  # Its checks on storage
  - each:
      - hosted_registry
      - hosted_router
      - hosted_etcd
      - hosted_logging
      - hosted_loggingops
      - hosted_metrics
      - logging
      - loggingops
      - metrics
      - prometheus
      - prometheus_alertmanager
      - prometheus_alertbuffer
      - grafana
    at: openshift_$each_storage_kind
    when:
      - {since: "3.7"}
      - *supported-only
      - dynamic_volumes_check
      - {not: openshift_master_dynamic_provisioning_enabled}
      - {not: {set: openshift_cloudprovider_kind}}
      - {is: [openshift_$each_storage_kind, [dynamic]]}
    message: dynamic storage is asked for, with no cloud provider and no dynamic provisioning
    label: nothing is set up to provision this
    stops: Using a storage kind of 'dynamic' without enabling dynamic provisioning
    help: set `openshift_master_dynamic_provisioning_enabled` to true, or set `openshift_cloudprovider_kind`

  - at: openshift_hosted_registry_storage_kind
    when:
      - {since: 3.7.12}
      - *supported-only
      - {not: {any: [{group: glusterfs}, {group: glusterfs_registry}, {set: openshift_hosted_registry_storage_glusterfs_ips}]}}
      - {is: [openshift_hosted_registry_storage_kind, [glusterfs]]}
    message: the registry is to be stored on GlusterFS, and the inventory has none
    label: there is no [glusterfs] or [glusterfs_registry] group
    stops: Configuring a value for openshift_hosted_registry_storage_kind=glusterfs without a any glusterfs option is not allowed.
    help: add one of those groups, or set `openshift_hosted_registry_storage_glusterfs_ips`

  - each:
      - {name: hosted_registry, while: {before: 3.11.0-0.8.0}}
      - {name: logging, while: []}
      - {name: loggingops, while: []}
      - {name: metrics, while: []}
      - {name: prometheus, while: {not: *prometheus-gone}}
      - {name: prometheus_alertmanager, while: {not: *prometheus-gone}}
      - {name: prometheus_alertbuffer, while: {not: *prometheus-gone}}
    for: cluster
    at: openshift_$name_storage_kind
    when: [$while, *refuses-nfs, {is: [openshift_$name_storage_kind, [nfs]]}]
    message: the installer refuses NFS storage as unsupported
    label: refused even if the component is off
    stops: nfs is an unsupported type for openshift_$name_storage_kind
    help: use another kind of storage, or set `openshift_enable_unsupported_configurations` to true

  - each: &volumes
      [hosted_registry, hosted_etcd, logging, loggingops, metrics, prometheus, prometheus_alertmanager, prometheus_alertbuffer]
    at: openshift_$each_storage_kind
    when:
      - {since: "3.7"}
      - openshift_$each_storage_create_pv
      - {given: openshift_$each_storage_kind}
      - {not: {is: [openshift_$each_storage_kind, [nfs, openstack, glusterfs, object, dynamic]]}}
      - {not: [{since: "3.10"}, {is: [openshift_$each_storage_kind, [hostpath, vsphere]]}]}
    message: this release cannot make a volume of this storage kind
    label: not a kind that it knows
    stops: invalid storage kind for component 'openshift_$each_storage'
    help: use nfs, openstack, glusterfs, object or dynamic; hostpath and vsphere came with 3.10

  - each: *volumes
    at: openshift_$each_storage_kind
    when:
      - {since: "3.7"}
      - openshift_$each_storage_create_pv
      - {not: {any: [{hosts: [nfs, 1]}, {set: openshift_$each_storage_host}]}}
      - {is: [openshift_$each_storage_kind, [nfs]]}
    message: NFS storage is asked for, with no NFS server
    label: the [nfs] group has no host
    stops: no storage host detected
    help: add a host to [nfs], or set `openshift_$each_storage_host`

  - at: openshift_management_install_management
    workload: cfme
    when:
      - *cfme
      - {is: [openshift_management_storage_class, [nfs]]}
      - {not: {any: [{hosts: [nfs, 1]}, {given: openshift_management_storage_nfs_local_hostname}]}}
    message: CloudForms is to be stored on NFS, with no NFS server
    label: its storage class is `nfs` by default
    stops: No NFS hosts detected or defined but storage class is set to 'nfs'.
    help: add a host to [nfs], or set `openshift_management_storage_class` to nfs_external, cloudprovider or preconfigured

  - at: openshift_management_storage_class
    workload: cfme
    when:
      - *cfme
      - {is: [openshift_management_storage_class, [nfs_external]]}
      - {not: {given: openshift_management_storage_nfs_external_hostname}}
    message: CloudForms is to be stored on an external NFS server, which is not named
    label: this needs a server
    stops: The selected storage class 'nfs_external' requires a valid hostname
    help: set `openshift_management_storage_nfs_external_hostname`

  - at: openshift_management_storage_class
    workload: cfme
    when:
      - *cfme
      - {is: [openshift_management_storage_class, [cloudprovider]]}
      - {not: {is: [openshift_cloudprovider_kind, [aws, gce]]}}
      - {not: [{since: "3.10"}, {is: [openshift_cloudprovider_kind, [azure]]}]}
    message: CloudForms is to use a cloud provider's storage, with no provider that it supports
    label: this needs aws, gce or, from 3.10, azure
    stops: openshift_management_storage_class is 'cloudprovider' but you have an invalid kind defined
    help: set `openshift_cloudprovider_kind`, or choose another storage class
