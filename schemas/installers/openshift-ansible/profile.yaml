# What openshift-ansible 3.6 to 3.11 deploys in a fresh install, and what it refuses.
# Read from the last tag of each release branch. The format is in docs/installer-profiles.md.

builds-differ: true
other-groups: [glusterfs, glusterfs_registry, oo_*]
roles:
  masters: [masters, new_masters]
  nodes: [nodes, new_nodes]
  new-nodes: [new_nodes]
  others: [etcd, new_etcd, lb, nfs]
words:
  first-master: the first master
  node-home: "[nodes]"
  variable-home: "[OSEv3:vars]"
  variable-reach: ", and check that `masters` is in [OSEv3:children]"
  uncordon: set `openshift_schedulable` to true on a node that matches
facts: [openshift, replicas]
assertion-switches: [skip_sanity_checks, openshift_enable_unsupported_configurations]

# Only here to be named: conditions and forms that several entries share.
shared:
  - &assertions {since: 3.9.0-0.43.0}
  - &asserted-mapping {pick: [{if: *assertions, use: mapping}, {use: templated}]}
  - &hands-out-compute [{since: 3.9.4}, {before: "3.10"}]
  - &on-36 {before: "3.7"}
  - &sanity-checks not skip_sanity_checks
  - &supported-only {not: openshift_enable_unsupported_configurations}
  - &refuses-removed [{since: 3.10.106 3.11.74}, *sanity-checks]
  - &refuses-nfs [{since: 3.9.21 3.10.0-0.20.0}, *sanity-checks, *supported-only]
  - &prometheus-gone {since: 3.11.24}
  - &broker-selector-works {since: 3.9.28 3.10.0-0.33.0}
  - &logging openshift_logging_install_logging
  - &logging-ops [*logging, openshift_logging_use_ops]
  - &logging-namespace {variable: openshift_logging_namespace}
  - &logging-project {variable: openshift_logging_nodeselector}
  - &hostmount [{since: 3.11.116}, {is: [openshift_logging_elasticsearch_storage_type, [hostmount]]}]
  - &metrics openshift_metrics_install_metrics
  - &hawkular [*metrics, {not: openshift_metrics_heapster_standalone}]
  - &prometheus [{since: "3.7"}, openshift_hosted_prometheus_deploy, {is: [openshift_prometheus_state, [present]]}]
  - &service-broker [openshift_enable_service_catalog, ansible_service_broker_install]
  - &template-broker [{since: "3.7"}, openshift_enable_service_catalog, template_service_broker_install]
  - &metrics-server [{since: 3.11.0-0.5.0}, openshift_metrics_server_install]
  - &cfme [{since: "3.7"}, openshift_management_install_management]
  - &native-gluster [{hosts: [glusterfs, 1]}, openshift_storage_glusterfs_is_native]
  - &native-registry-gluster
    - {hosts: [glusterfs_registry, 1]}
    - openshift_storage_glusterfs_registry_is_native
    - {not: {same-hosts: [glusterfs, glusterfs_registry]}}
  - &with-claims {since: "3.7"}
  - &registry-modes
    from: [openshift_hosted_registry_storage_access_modes]
    else: {pick: [{if: {is: [openshift_hosted_registry_storage_kind, [hostpath]]}, use: ReadWriteOnce}, {use: ReadWriteMany}]}
  - &dynamic-logging {is: [openshift_logging_storage_kind, [dynamic]]}
  - &dynamic-es {any: [openshift_logging_es_pvc_dynamic, *dynamic-logging]}
  - &dynamic-logging-ops {is: [openshift_loggingops_storage_kind, [dynamic]]}
  - &dynamic-es-ops {any: [openshift_logging_es_ops_pvc_dynamic, *dynamic-logging-ops]}
  - &dynamic-cassandra {is: [openshift_metrics_cassandra_storage_type, [dynamic]]}
  - &default-class have the installer make a default class, as with GlusterFS and `openshift_storage_glusterfs_storageclass_default`, or a cloud provider
  - &infra [openshift_hosted_infra_selector]
  - &on-masters [{fixed: {node-role.kubernetes.io/master: "true"}}]
  # A container of logging requests its limit of memory, and the lesser of its CPU request and limit.
  - &logging-container
    when: {since: 3.6.173.0.59 3.7.0-0.171.0}
    cpu:
      from:
        pick:
          - {if: {not: {given: openshift_logging_$each_cpu_limit}}, use: [openshift_logging_$each_cpu_request]}
          # Only a limit that is not known comes here, and leaves the request unknown.
          - {if: not openshift_logging_$each_cpu_limit, use: [openshift_logging_$each_cpu_limit]}
          - if: >-
              openshift_logging_$each_cpu_request | string | lower | replace('m', 'e-3') | float
              <= openshift_logging_$each_cpu_limit | string | lower | replace('m', 'e-3') | float
            use: [openshift_logging_$each_cpu_request]
          - {use: [openshift_logging_$each_cpu_limit]}
    memory: {from: [openshift_logging_$each_memory_limit]}
  # These two request their limit where the request is null.
  - &metrics-container
    cpu:
      from:
        pick:
          - {if: openshift_metrics_$each_requests_cpu | default(none) is not none, use: [openshift_metrics_$each_requests_cpu]}
          - {use: [openshift_metrics_$each_limits_cpu]}
    memory:
      from:
        pick:
          - {if: openshift_metrics_$each_requests_memory | default(none) is not none, use: [openshift_metrics_$each_requests_memory]}
          - {use: [openshift_metrics_$each_limits_memory]}
  - &monitoring-container
    cpu:
      from:
        pick:
          - {if: openshift_$each_cpu_requests | default(none) is not none, use: [openshift_$each_cpu_requests]}
          - {use: [openshift_$each_cpu_limit]}
    memory:
      from:
        pick:
          - {if: openshift_$each_memory_requests | default(none) is not none, use: [openshift_$each_memory_requests]}
          - {use: [openshift_$each_memory_limit]}
  - &cfme-container
    cpu: {fixed: "{{ (openshift_management_template_parameters | default({}) | from_yaml).$part_CPU_REQ | default('$cpu') }}"}
    memory: {fixed: "{{ (openshift_management_template_parameters | default({}) | from_yaml).$part_MEM_REQ | default('$memory') }}"}

# Conditions that the code which labels nodes asks for by name.
behaviours:
  assertions: *assertions
  old-names-copied: [{since: "3.7"}, {before: 3.11.0-0.16.0}]
  masters-labelled: {since: 3.9.0-0.25.0}
  masters-schedulable: {since: 3.9.0-0.36.0}
  labels-parsed-by-python: {since: "3.9"}
  compute-labelled: {since: 3.9.4}
  lone-host-is-compute: {since: 3.9.23}
  node-groups: {since: "3.10"}
  node-group-name-required: {since: 3.10.0-0.65.0}
  crio-groups: {since: 3.10.50 3.11.0-0.28.0}
  new-masters-must-be-new-nodes: {since: "3.11"}
  daemons-ignore-projects: {before: 3.7.16}
  service-affinity: {not: {set: openshift_master_scheduler_predicates}}
  label-race: [{since: "3.10"}, {before: 3.10.42 3.11.0-0.22.0}]

variables:
  # The release
  openshift_release: {}
  openshift_image_tag: {}
  openshift_pkg_version: {}

  # Nodes
  openshift_node_labels: {per-host: true}
  openshift_node_kubelet_args: {per-host: true}
  openshift_node_group_name: {per-host: true}
  openshift_master_node_labels: {per-host: true, default: {node-role.kubernetes.io/master: "true"}}
  openshift_schedulable: {per-host: true, fallbacks: {pick: [{if: {before: "3.9"}, use: [openshift_scheduleable]}]}}
  openshift_kubelet_name_override: {per-host: true}
  openshift_cloudprovider_kind: {per-host: true}
  openshift_use_crio: {per-host: true}
  openshift_use_openshift_sdn: {per-host: true, default: true}
  openshift_use_calico: {per-host: true}
  openshift_node_groups:
    default:
      - {name: node-config-master, labels: [node-role.kubernetes.io/master=true]}
      - {name: node-config-infra, labels: [node-role.kubernetes.io/infra=true]}
      - {name: node-config-compute, labels: [node-role.kubernetes.io/compute=true]}
      - name: node-config-master-infra
        labels: [node-role.kubernetes.io/master=true, node-role.kubernetes.io/infra=true]
      - name: node-config-all-in-one
        labels:
          - node-role.kubernetes.io/master=true
          - node-role.kubernetes.io/infra=true
          - node-role.kubernetes.io/compute=true

  # Projects
  osm_default_node_selector:
    form: text
    default: {pick: [{if: {since: 3.9.4}, use: node-role.kubernetes.io/compute=true}]}
  openshift_default_projects:
    default:
      default: {default_node_selector: ""}
      openshift-infra: {default_node_selector: ""}
      logging: {default_node_selector: ""}
      openshift-logging: {default_node_selector: ""}
  openshift_builddefaults_nodeselectors:
    form: templated
    inside: [openshift_builddefaults_json, BuildDefaults, configuration, nodeSelector]
  openshift_buildoverrides_nodeselectors:
    form: templated
    inside: [openshift_buildoverrides_json, BuildOverrides, configuration, nodeSelector]

  # Router, registry, consoles
  openshift_hosted_infra_selector:
    side-effect: {pick: [{if: *hands-out-compute, use: "nodes that match it then get no compute role, which can strand application pods"}]}
    default: {pick: [{if: {since: "3.10"}, use: node-role.kubernetes.io/infra=true}, {use: region=infra}]}
  openshift_hosted_manage_router: {default: true}
  openshift_hosted_router_wait: {default: {pick: [{if: {before: "3.10"}, use: true}]}}
  openshift_hosted_router_selector:
    form: text
    fallbacks: {pick: [{if: *on-36, use: *infra}, {use: [openshift_router_selector, openshift_hosted_infra_selector]}]}
  openshift_hosted_manage_registry: {default: true}
  openshift_hosted_manage_registry_console: {default: true, read: {since: "3.9"}}
  openshift_hosted_registry_wait: {default: {pick: [{if: {before: "3.10"}, use: true}]}}
  openshift_hosted_registry_namespace: {default: default}
  openshift_hosted_registry_selector:
    form: text
    fallbacks:
      pick:
        - {if: *on-36, use: [openshift_hosted_infra_selector, openshift_registry_selector]}
        - {use: [openshift_registry_selector, openshift_hosted_infra_selector]}
  openshift_web_console_install: {default: true}
  openshift_web_console_nodeselector: {form: json, default: {node-role.kubernetes.io/master: "true"}}
  openshift_console_install: {default: true}
  openshift_console_nodeselector: {form: json, default: {node-role.kubernetes.io/master: "true"}}
  openshift_crio_enable_docker_gc: {default: {pick: [{if: [{since: 3.9.3}, {before: "3.10"}], use: true}]}}
  openshift_crio_docker_gc_node_selector:
    form: {pick: [{if: {since: "3.10"}, use: mapping}, {use: templated}]}
    default: {pick: [{if: {since: "3.9"}, use: {runtime: cri-o}}]}

  # Monitoring and metrics
  openshift_prometheus_state: {default: present}
  openshift_prometheus_node_exporter_install: {default: true}
  openshift_prometheus_node_selector:
    form: mapping
    fallbacks: {pick: [{if: {since: 3.9.31}, use: *infra}]}
    default: {pick: [{if: {before: 3.9.31}, use: {region: infra}}]}
  openshift_grafana_node_selector:
    form: templated
    default: {pick: [{if: {since: "3.10"}, use: {node-role.kubernetes.io/infra: "true"}}, {use: {region: infra}}]}
  openshift_cluster_monitoring_operator_install: {default: true}
  openshift_cluster_monitoring_operator_node_selector: {form: mapping, fallbacks: *infra}
  openshift_metrics_install_metrics:
    read: {since: "3.7"}
    old-name: openshift_hosted_metrics_deploy
    fallbacks: {pick: [{if: *on-36, use: [openshift_hosted_metrics_deploy]}]}
  openshift_metrics_heapster_nodeselector: {form: *asserted-mapping}
  openshift_metrics_hawkular_nodeselector: {form: *asserted-mapping}
  openshift_metrics_cassandra_nodeselector: {form: *asserted-mapping}
  openshift_metrics_hawkular_agent_nodeselector: {form: *asserted-mapping}
  openshift_metrics_schema_job_nodeselector: {form: mapping}
  openshift_metrics_server_install: {fallbacks: [openshift_metrics_install_metrics]}
  openshift_metrics_server_node_selector: {form: mapping, fallbacks: *infra}

  # Logging
  openshift_logging_install_logging:
    read: {since: "3.7"}
    old-name: openshift_hosted_logging_deploy
    fallbacks: {pick: [{if: *on-36, use: [openshift_hosted_logging_deploy]}]}
  openshift_logging_namespace: {default: {pick: [{if: {since: "3.10"}, use: openshift-logging}, {use: logging}]}}
  openshift_logging_nodeselector: {form: list}
  openshift_logging_es_nodeselector:
    form: *asserted-mapping
    old-name: openshift_hosted_logging_elasticsearch_nodeselector
    fallbacks: {pick: [{if: *on-36, use: [openshift_hosted_logging_elasticsearch_nodeselector]}]}
  openshift_logging_es_ops_nodeselector:
    form: {pick: [{if: {since: "3.11"}, use: mapping}, {use: templated}]}
    old-name: openshift_hosted_logging_elasticsearch_ops_nodeselector
    fallbacks: {pick: [{if: *on-36, use: [openshift_hosted_logging_elasticsearch_ops_nodeselector]}]}
  openshift_logging_kibana_nodeselector:
    form: *asserted-mapping
    old-name: openshift_hosted_logging_kibana_nodeselector
    fallbacks: {pick: [{if: *on-36, use: [openshift_hosted_logging_kibana_nodeselector]}]}
  openshift_logging_kibana_ops_nodeselector:
    form: templated
    old-name: openshift_hosted_logging_kibana_ops_nodeselector
    fallbacks: {pick: [{if: *on-36, use: [openshift_hosted_logging_kibana_ops_nodeselector]}]}
  openshift_logging_curator_nodeselector:
    form: *asserted-mapping
    old-name: openshift_hosted_logging_curator_nodeselector
    fallbacks: {pick: [{if: *on-36, use: [openshift_hosted_logging_curator_nodeselector]}]}
  openshift_logging_curator_ops_nodeselector:
    form: templated
    old-name: openshift_hosted_logging_curator_ops_nodeselector
    fallbacks: {pick: [{if: *on-36, use: [openshift_hosted_logging_curator_ops_nodeselector]}]}
  openshift_logging_use_mux: {fallbacks: [openshift_logging_mux_allow_external]}
  openshift_logging_mux_nodeselector:
    form: *asserted-mapping
    fallbacks: [openshift_hosted_logging_mux_nodeselector_label]
  openshift_logging_fluentd_nodeselector:
    form: one-pair
    old-name: openshift_hosted_logging_fluentd_nodeselector_label
    fallbacks: {pick: [{if: *on-36, use: [openshift_hosted_logging_fluentd_nodeselector_label]}]}
    default: {logging-infra-fluentd: "true"}
  openshift_logging_fluentd_hosts: {default: [--all]}
  openshift_logging_eventrouter_namespace: {default: default}
  openshift_logging_eventrouter_nodeselector: {form: *asserted-mapping}

  # Service catalog and brokers
  openshift_enable_service_catalog: {default: {pick: [{if: {since: "3.7"}, use: true}]}}
  openshift_service_catalog_nodeselector:
    form: mapping
    default:
      pick:
        - {if: {since: 3.9.21}, use: {node-role.kubernetes.io/master: "true"}}
        - {use: {openshift-infra: apiserver}}
  ansible_service_broker_install: {default: {pick: [{if: {since: "3.7"}, use: true}]}}
  ansible_service_broker_node_selector:
    form: {pick: [{if: {since: "3.10"}, use: json}, {use: templated}]}
    fallbacks: *infra
    default: {pick: [{if: [{since: "3.10"}, {before: 3.10.0-0.64.0}], use: {region: infra}}]}
  template_service_broker_install: {default: true}
  template_service_broker_selector:
    form: {pick: [{if: *assertions, use: mapping}, {use: json}]}
    fallbacks: *infra

  # Storage
  openshift_storage_glusterfs_is_native: {default: true}
  openshift_storage_glusterfs_namespace: {default: glusterfs}
  openshift_storage_glusterfs_nodeselector:
    form: pairs
    default: "glusterfs={{ openshift_storage_glusterfs_name | default('storage') }}-host"
  openshift_storage_glusterfs_registry_is_native: {fallbacks: [openshift_storage_glusterfs_is_native]}
  openshift_storage_glusterfs_registry_namespace: {fallbacks: [openshift_hosted_registry_namespace]}
  openshift_storage_glusterfs_registry_use_default_selector:
    fallbacks: [openshift_storage_glusterfs_use_default_selector]
  openshift_storage_glusterfs_registry_nodeselector:
    form: pairs
    default: "glusterfs={{ openshift_storage_glusterfs_registry_name | default('registry') }}-host"
  openshift_storage_glusterfs_storageclass: {default: true}
  openshift_storageclass_default: {default: true}
  openshift_metrics_cassandra_storage_type: {fallbacks: [openshift_metrics_storage_kind]}
  openshift_persistent_volume_extras: {read: {since: "3.9"}}
  openshift_persistent_volume_claims_extras: {read: {since: "3.9"}}
  openshift_hosted_registry_storage_create_pvc: {default: true}
  dynamic_volumes_check: {default: true}
  openshift_hosted_registry_storage_create_pv: {default: true}
  openshift_hosted_etcd_storage_create_pv: {default: true}
  openshift_logging_storage_create_pv: {default: true}
  openshift_loggingops_storage_create_pv: {default: true}
  openshift_metrics_storage_create_pv: {default: true}
  # From 3.10 the installer makes no volume for Prometheus.
  openshift_prometheus_storage_create_pv: &prometheus-volume
    read: {before: "3.10"}
    default: {pick: [{if: {before: "3.10"}, use: true}]}
  openshift_prometheus_alertmanager_storage_create_pv: *prometheus-volume
  openshift_prometheus_alertbuffer_storage_create_pv: *prometheus-volume

  # The rest
  openshift_management_storage_class: {default: nfs}
  openshift_management_nodeselector: {form: list, fallbacks: *infra}
  openshift_descheduler_cronjob_node_selector:
    form: mapping
    default: {pick: [{if: {since: 3.11.45}, use: {node-role.kubernetes.io/infra: "true"}}, {use: {type: infra}}]}
  openshift_cluster_autoscaler_node_selector: {form: json, default: {node-role.kubernetes.io/infra: "true"}}
  openshift_provisioners_efs_nodeselector: {form: mapping}

  # Requests. An empty value removes one, so the defaults are here and not in a source's `else`.
  openshift_logging_elasticsearch_cpu_request: {fallbacks: [openshift_logging_es_cpu_request], default: "1"}
  openshift_logging_elasticsearch_cpu_limit: {fallbacks: [openshift_logging_es_cpu_limit]}
  openshift_logging_elasticsearch_memory_limit:
    fallbacks:
      pick:
        - {if: *on-36, use: [openshift_logging_es_memory_limit, openshift_hosted_logging_elasticsearch_instance_ram]}
        - {if: {before: 3.11.0-0.16.0}, use: [openshift_hosted_logging_elasticsearch_instance_ram, openshift_logging_es_memory_limit]}
        - {use: [openshift_logging_es_memory_limit]}
    default: &es-memory {pick: [{if: {since: 3.10.7 3.11.0-0.5.0}, use: 16Gi}, {use: 8Gi}]}
  openshift_logging_es_ops_cpu_request: {default: "1"}
  openshift_logging_es_ops_memory_limit:
    old-name: openshift_hosted_logging_elasticsearch_ops_instance_ram
    fallbacks: {pick: [{if: *on-36, use: [openshift_hosted_logging_elasticsearch_ops_instance_ram]}]}
    default: *es-memory
  openshift_logging_elasticsearch_proxy_cpu_request: &tenth {default: 100m}
  openshift_logging_elasticsearch_proxy_memory_limit: {default: 64Mi}
  openshift_logging_kibana_cpu_request: *tenth
  openshift_logging_kibana_memory_limit: {default: 736Mi}
  openshift_logging_kibana_proxy_cpu_request: *tenth
  openshift_logging_kibana_proxy_memory_limit: {default: 256Mi}
  openshift_logging_kibana_ops_cpu_request: *tenth
  openshift_logging_kibana_ops_memory_limit: {default: 736Mi}
  openshift_logging_kibana_ops_proxy_cpu_request: *tenth
  openshift_logging_kibana_ops_proxy_memory_limit: {default: 256Mi}
  openshift_logging_curator_cpu_request: *tenth
  openshift_logging_curator_memory_limit: {default: 256Mi}
  openshift_logging_curator_ops_cpu_request: *tenth
  openshift_logging_curator_ops_memory_limit: {default: 256Mi}
  openshift_logging_mux_cpu_request: *tenth
  openshift_logging_mux_memory_limit: {default: 512Mi}
  # From 3.10.27 Fluentd's own role has 756Mi, and the role that calls it still has this.
  openshift_logging_fluentd_cpu_request: *tenth
  openshift_logging_fluentd_memory_limit: {default: 512Mi}
  openshift_logging_eventrouter_cpu_request: *tenth
  openshift_logging_eventrouter_memory_limit: {default: 128Mi}
  openshift_metrics_heapster_requests_memory: {default: 0.9375G}
  openshift_metrics_heapster_limits_memory: {default: 3.75G}
  openshift_metrics_hawkular_requests_memory: {default: 1.5G}
  openshift_metrics_hawkular_limits_memory: {default: 2.5G}
  openshift_metrics_cassandra_requests_memory: {default: 1G}
  openshift_metrics_cassandra_limits_memory: {default: 2G}
  openshift_prometheus_node_exporter_cpu_requests: *tenth
  openshift_prometheus_node_exporter_memory_requests: {default: 30Mi}

reserved:
  # The installer gives the kubelet none of these arguments unasked.
  - each: &reserving [kube-reserved, system-reserved, eviction-hard]
    when: [{before: "3.10"}, {has: [openshift_node_kubelet_args, $each]}]
    cpu:
      fixed: >-
        {{ (openshift_node_kubelet_args | from_yaml)['$each'] | join(',')
        | regex_search('cpu=[^,]+') | default('', true) | replace('cpu=', '') }}
    memory:
      fixed: >-
        {{ (openshift_node_kubelet_args | from_yaml)['$each'] | join(',')
        | regex_search('memory[^,]+') | default('', true) | regex_replace('.*[=<]', '') }}
  - each: *reserving
    when: [{since: "3.10"}, {has: [openshift_node_groups, $each]}]
    cpu:
      fixed: >-
        {{ openshift_node_groups | from_yaml | selectattr('name', '==', openshift_node_group_name)
        | map(attribute='edits', default=[]) | flatten | selectattr('key', '==', 'kubeletArguments.$each')
        | map(attribute='value') | flatten | join(',') | regex_search('cpu=[^,]+') | default('', true) | replace('cpu=', '') }}
    memory:
      fixed: >-
        {{ openshift_node_groups | from_yaml | selectattr('name', '==', openshift_node_group_name)
        | map(attribute='edits', default=[]) | flatten | selectattr('key', '==', 'kubeletArguments.$each')
        | map(attribute='value') | flatten | join(',') | regex_search('memory[^,]+') | default('', true) | regex_replace('.*[=<]', '') }}

  # The network's DaemonSets: sdn, ovs and calico-node. The sync pod and the control plane's static pods request nothing.
  - {when: &sdn-pods [{since: "3.10"}, openshift_use_openshift_sdn], cpu: {fixed: 100m}, memory: {fixed: 200Mi}}
  - when: *sdn-pods
    cpu: {fixed: {pick: [{if: {since: "3.11"}, use: 100m}, {use: 200m}]}}
    memory: {fixed: {pick: [{if: {since: "3.11"}, use: 300Mi}, {use: 400Mi}]}}
  - {when: [{since: "3.10"}, openshift_use_calico], cpu: {fixed: 250m}}

# `pods-per-core` may lower it. Where only other node groups have an edit, there is no limit here.
most-pods:
  fixed:
    pick:
      - if: [{before: "3.10"}, {has: [openshift_node_kubelet_args, max-pods]}]
        use: "{{ (openshift_node_kubelet_args | from_yaml)['max-pods'] | join(',') }}"
      - if: [{since: "3.10"}, {has: [openshift_node_groups, max-pods]}]
        use: >-
          {{ openshift_node_groups | from_yaml | selectattr('name', '==', openshift_node_group_name)
          | map(attribute='edits', default=[]) | flatten | selectattr('key', '==', 'kubeletArguments.max-pods')
          | map(attribute='value') | flatten | join(',') }}
      - {use: 250}

# In the order in which the playbook installs them.
components:
  - id: glusterfs
    title: GlusterFS
    kind: DaemonSet
    name: glusterfs-storage
    namespace: {variable: openshift_storage_glusterfs_namespace}
    when: *native-gluster
    selector: [{variable: openshift_storage_glusterfs_nodeselector}]
    labels: {group: glusterfs}
    project: {pick: [{if: openshift_storage_glusterfs_use_default_selector, use: inherits}]}
    replicas: matching-nodes
    one-per-node: []
    waits: []
    requests: &gluster-requests [{when: {since: 3.6.173.0.90 3.7.43 3.9.0-0.43.0}, cpu: {fixed: 100m}, memory: {fixed: 100Mi}}]

  - id: glusterfs-registry
    title: the registry's GlusterFS
    kind: DaemonSet
    namespace: {variable: openshift_storage_glusterfs_registry_namespace}
    when: *native-registry-gluster
    selector: [{variable: openshift_storage_glusterfs_registry_nodeselector}]
    labels: {group: glusterfs_registry}
    project: {pick: [{if: openshift_storage_glusterfs_registry_use_default_selector, use: inherits}]}
    replicas: matching-nodes
    one-per-node: []
    waits: []
    requests: *gluster-requests

  - id: router
    title: the router
    kind: DeploymentConfig
    namespace: default
    when: openshift_hosted_manage_router
    selector: [{variable: openshift_hosted_router_selector}]
    project: listed
    replicas-variable: openshift_hosted_router_replicas
    replicas: matching-nodes
    ports: [80, 443]
    stats-port: 1936
    has-a-service: true
    instances: openshift_hosted_routers
    waits: openshift_hosted_router_wait
    requests:
      - when: {not: {any: [{has: [openshift_hosted_router_edits, resources]}, {has: [openshift_hosted_routers, resources]}]}}
        cpu: {fixed: 100m}
        memory: {fixed: 256Mi}

  - id: registry
    title: the registry
    kind: DeploymentConfig
    name: docker-registry
    namespace: {variable: openshift_hosted_registry_namespace}
    when: openshift_hosted_manage_registry
    selector: [{variable: openshift_hosted_registry_selector}]
    project: listed
    has-a-service: true
    replicas-variable: openshift_hosted_registry_replicas
    replicas: {pick: [{if: [{before: "3.10"}, {given: openshift_hosted_registry_storage_kind}], use: matching-nodes}]}
    waits: openshift_hosted_registry_wait
    claims:
      - name: "{{ openshift_hosted_registry_storage_volume_name | default('registry') }}-claim"
        when:
          - *with-claims
          - any:
              - {is: [openshift_hosted_registry_storage_kind, [nfs, openstack, glusterfs]]}
              - [{since: "3.10"}, {is: [openshift_hosted_registry_storage_kind, [hostpath, vsphere]]}]
        made: [openshift_hosted_registry_storage_create_pv, openshift_hosted_registry_storage_create_pvc]
        size: {from: [openshift_hosted_registry_storage_volume_size], else: 5Gi}
        modes: *registry-modes
        class:
          from: [openshift_hosted_registry_storage_storageclass]
          else: {pick: [{if: {any: [{before: "3.10"}, {is: [openshift_hosted_registry_storage_kind, [nfs]]}]}, use: ""}]}
        keeps-class: {since: "3.9"}
        volume: hosted_registry
        awaited: openshift_hosted_registry_wait
        cures:
          - leave `openshift_hosted_registry_storage_create_pv` and `openshift_hosted_registry_storage_create_pvc` true, with no `openshift_hosted_registry_storage_storageclass`
          - name a class there that the inventory makes
    outcome:
      pick:
        - if: [{before: "3.10"}, {not: {set: openshift_hosted_registry_replicas}}]
          use: the playbook would silently scale the registry to 0 or, if a node has its labels, wait for it in vain
    requests: [{when: {not: {has: [openshift_hosted_registry_edits, resources]}}, cpu: {fixed: 100m}, memory: {fixed: 256Mi}}]

  - id: registry-console
    title: the registry console
    kind: DeploymentConfig
    namespace: default
    when:
      - openshift_hosted_manage_registry
      - openshift_hosted_manage_registry_console
      - {not: openshift_docker_hosted_registry_insecure}
    selector: {pick: [{if: {since: 3.10.36}, use: *on-masters}]}
    project: listed

  - id: docker-gc
    title: docker-gc
    kind: DaemonSet
    name: dockergc
    namespace: default
    when: [{since: "3.7"}, openshift_crio_enable_docker_gc, {any: [{since: "3.10"}, openshift_use_crio]}]
    selector: [{variable: openshift_crio_docker_gc_node_selector}]
    project: listed
    replicas: every-node
    asserted: {pick: [{if: [{since: 3.9.3}, {before: "3.10"}], use: docker-gc daemonset}]}
    requests: [{cpu: {fixed: 50m}, memory: {fixed: 30Mi}}]

  - id: cluster-monitoring
    title: cluster monitoring
    kind: Deployment
    name: cluster-monitoring-operator
    namespace: openshift-monitoring
    when:
      - {since: "3.10"}
      - openshift_cluster_monitoring_operator_install
      - {any: [{since: 3.11.0-0.25.0}, openshift_monitoring_deploy]}
    selector: {pick: [{if: {since: 3.10.28}, use: [{variable: openshift_cluster_monitoring_operator_node_selector}]}]}
    asserted: {pick: [{if: {since: 3.10.28 3.11.0-0.12.0}, use: Cluster Monitoring Operator}]}
    only-asserted: {before: "3.11"}
    claims:
      - each:
          - {part: prometheus, claim: "prometheus-k8s-db-prometheus-k8s-#", count: 2, size: 50Gi}
          - {part: alertmanager, claim: "alertmanager-main-db-alertmanager-main-#", count: 3, size: 2Gi}
        name: $claim
        count: $count
        when: {any: [{before: "3.11"}, openshift_cluster_monitoring_operator_$part_storage_enabled]}
        size: {from: [openshift_cluster_monitoring_operator_$part_storage_capacity], else: $size}
        class: {from: [openshift_cluster_monitoring_operator_$part_storage_class_name]}
        keeps-class: {since: "3.11"}
        dynamic: {since: "3.11"}
        cures:
          - *default-class
          - from 3.11, name a class in `openshift_cluster_monitoring_operator_$part_storage_class_name`
    requests: [{cpu: {fixed: 20m}, memory: {fixed: 50Mi}}]

  - id: metering
    title: metering
    kind: Deployment
    name: metering-operator
    namespace: openshift-metering
    when: [{since: "3.11"}, openshift_metering_install]
    requests: [{cpu: {fixed: 100m}, memory: {fixed: 75Mi}}]

  - id: web-console
    title: the web console
    kind: Deployment
    name: webconsole
    namespace: openshift-web-console
    when:
      - {since: "3.9"}
      - openshift_web_console_install
      - {not: {is: [openshift_deployment_subtype, [registry]]}}
      - {not: {has: [osm_disabled_features, WebConsole]}}
    selector: [{variable: openshift_web_console_nodeselector}]
    replicas-variable: openshift_web_console_replica_count
    replicas: {hosts-in: masters}
    waits: []
    outcome: "the playbook would wait for minutes, then stop at: Console install failed."
    requests: [{when: {since: 3.9.0-0.31.0}, cpu: {fixed: 100m}, memory: {fixed: 100Mi}}]

  - id: console
    title: the cluster console
    kind: Deployment
    namespace: openshift-console
    when: [{since: 3.11.0-0.5.0}, openshift_console_install]
    selector: [{variable: openshift_console_nodeselector}]
    replicas-variable: openshift_console_replica_count
    replicas: {hosts-in: masters}
    waits: []
    outcome: "the playbook would wait for minutes, then stop at: Console install failed."
    requests: [{cpu: {fixed: 100m}, memory: {fixed: 100Mi}}]

  - id: metrics-heapster
    title: Heapster
    kind: ReplicationController
    name: heapster
    namespace: openshift-infra
    when: *metrics
    selector: [{variable: openshift_metrics_heapster_nodeselector}]
    project: listed
    asserted: Heapster
    requests: [{<<: *metrics-container, each: [heapster]}]

  - id: metrics-hawkular
    title: Hawkular
    kind: ReplicationController
    name: hawkular-metrics
    namespace: openshift-infra
    when: *hawkular
    selector: [{variable: openshift_metrics_hawkular_nodeselector}]
    project: listed
    replicas-variable: openshift_metrics_hawkular_replicas
    asserted: Hawkular
    requests: [{<<: *metrics-container, each: [hawkular]}]

  - id: metrics-cassandra
    title: Cassandra
    kind: ReplicationController
    name: hawkular-cassandra
    namespace: openshift-infra
    when: *hawkular
    selector: [{variable: openshift_metrics_cassandra_nodeselector}]
    project: listed
    replicas-variable: openshift_metrics_cassandra_replicas
    asserted: Cassandra
    claims:
      - name: metrics-cassandra-#
        first: 1
        when: [*with-claims, {is: [openshift_metrics_cassandra_storage_type, [pv, nfs, dynamic]]}]
        size: {from: [openshift_metrics_cassandra_pvc_size, openshift_metrics_storage_volume_size], else: 10Gi}
        modes: {from: [openshift_metrics_cassandra_pvc_access, openshift_metrics_storage_access_modes]}
        labels: {from: [openshift_metrics_storage_labels]}
        class:
          from:
            pick:
              - {if: {since: "3.10"}, use: [openshift_metrics_cassandra_pvc_storage_class_name]}
              - {use: [openshift_metrics_cassanda_pvc_storage_class_name]}
        keeps-class: {not: *dynamic-cassandra}
        volume: metrics
        dynamic: *dynamic-cassandra
        cures:
          - *default-class
          - set `openshift_metrics_storage_kind` for one volume, with an `openshift_metrics_storage_volume_size` that holds the claim
    requests: [{<<: *metrics-container, each: [cassandra]}]

  - id: metrics-schema
    title: the metrics schema job
    kind: Job
    name: hawkular-metrics-schema
    namespace: openshift-infra
    when: [{since: "3.10"}, *hawkular]
    selector: {pick: [{if: {since: 3.11.218}, use: [{variable: openshift_metrics_schema_job_nodeselector}]}]}
    project: listed
    asserted: {pick: [{if: {since: 3.11.218}, use: Hawkular Metrics schema job}]}

  - id: metrics-agent
    title: the Hawkular agent
    kind: DaemonSet
    name: hawkular-openshift-agent
    namespace: default
    when: [*metrics, openshift_metrics_install_hawkular_agent]
    selector: [{variable: openshift_metrics_hawkular_agent_nodeselector}]
    project: listed
    replicas: every-node
    asserted: Hawkular Agent (HOSA)
    requests: [{<<: *metrics-container, each: [hawkular_agent]}]

  - id: metrics-server
    title: the metrics server
    kind: Deployment
    namespace: openshift-metrics-server
    when: *metrics-server
    selector: {pick: [{if: {since: 3.11.116}, use: [{variable: openshift_metrics_server_node_selector}]}]}

  - id: logging-es
    title: Elasticsearch
    kind: DeploymentConfig
    namespace: *logging-namespace
    when: *logging
    selector: [{variable: openshift_logging_es_nodeselector}]
    labels: {pick: [{if: *hostmount, use: {some-matching: logging-es-node}}]}
    project: *logging-project
    replicas-variable: openshift_logging_es_cluster_size
    one-per-node: *hostmount
    asserted: Elasticsearch
    claims:
      - name: logging-es-#
        when:
          - *with-claims
          - any:
              - {is: [openshift_logging_elasticsearch_storage_type, [pvc]]}
              - - {not: {set: openshift_logging_elasticsearch_storage_type}}
                - any:
                    - openshift_logging_es_pvc_dynamic
                    - {is: [openshift_logging_storage_kind, [nfs, dynamic]]}
                    - {given: openshift_logging_es_pvc_size}
        size: {from: [openshift_logging_es_pvc_size], else: 10Gi}
        labels: {from: [openshift_logging_storage_labels]}
        class: {from: [openshift_logging_es_pvc_storage_class_name]}
        keeps-class: {any: [[{before: 3.11.105}, {not: *dynamic-logging}], [{since: 3.11.105}, *dynamic-es]]}
        volume: logging
        dynamic: *dynamic-es
        cures:
          - *default-class
          - name a class in `openshift_logging_es_pvc_storage_class_name`, with `openshift_logging_es_pvc_dynamic` true
          - set `openshift_logging_storage_kind` for one volume, with an `openshift_logging_storage_volume_size` that holds the claim
    requests:
      - {<<: *logging-container, each: [elasticsearch], when: &es-requests {since: 3.6.173.0.31 3.7.0-0.125.1}}
      - &es-proxy {<<: *logging-container, each: [elasticsearch_proxy], when: {since: 3.7.0-0.171.0}}

  - id: logging-es-ops
    title: Elasticsearch ops
    kind: DeploymentConfig
    namespace: *logging-namespace
    when: *logging-ops
    selector: [{variable: openshift_logging_es_ops_nodeselector}]
    project: *logging-project
    replicas-variable: openshift_logging_es_ops_cluster_size
    one-per-node: *hostmount
    # Earlier releases test the other cluster's selector by mistake.
    asserted: {pick: [{if: {since: "3.11"}, use: Elasticsearch Ops}]}
    claims:
      - name: logging-es-ops-#
        when:
          - *with-claims
          - any:
              - {is: [openshift_logging_elasticsearch_storage_type, [pvc]]}
              - - {not: {set: openshift_logging_elasticsearch_storage_type}}
                - any:
                    - openshift_logging_es_ops_pvc_dynamic
                    - {is: [openshift_loggingops_storage_kind, [nfs, dynamic]]}
                    - {is: [openshift_logging_storage_kind, [nfs, dynamic]]}
                    - {given: openshift_logging_es_ops_pvc_size}
        size: {from: [openshift_logging_es_ops_pvc_size, openshift_loggingops_storage_volume_size], else: 10Gi}
        labels: {from: [openshift_loggingops_storage_labels]}
        class: {from: [openshift_logging_es_ops_pvc_storage_class_name]}
        keeps-class: {any: [[{before: 3.11.105}, {not: *dynamic-logging-ops}], [{since: 3.11.105}, *dynamic-es-ops]]}
        volume: loggingops
        dynamic: *dynamic-es-ops
        cures:
          - *default-class
          - name a class in `openshift_logging_es_ops_pvc_storage_class_name`, with `openshift_logging_es_ops_pvc_dynamic` true
          - set `openshift_loggingops_storage_kind` for one volume, with an `openshift_loggingops_storage_volume_size` that holds the claim
    requests: [{<<: *logging-container, each: [es_ops], when: *es-requests}, *es-proxy]

  - id: logging-kibana
    title: Kibana
    kind: DeploymentConfig
    namespace: *logging-namespace
    when: *logging
    selector: [{variable: openshift_logging_kibana_nodeselector}]
    project: *logging-project
    replicas-variable: openshift_logging_kibana_replica_count
    asserted: Kibana
    requests: [{<<: *logging-container, each: [kibana, kibana_proxy]}]

  - id: logging-kibana-ops
    title: Kibana ops
    kind: DeploymentConfig
    namespace: *logging-namespace
    when: *logging-ops
    selector: [{variable: openshift_logging_kibana_ops_nodeselector}]
    project: *logging-project
    replicas-variable: openshift_logging_kibana_ops_replica_count
    asserted: Kibana
    requests: [{<<: *logging-container, each: [kibana_ops, kibana_ops_proxy]}]

  - id: logging-curator
    title: Curator
    kind: &curator {pick: [{if: {since: "3.11"}, use: CronJob}, {use: DeploymentConfig}]}
    namespace: *logging-namespace
    when: *logging
    selector: [{variable: openshift_logging_curator_nodeselector}]
    project: *logging-project
    asserted: Logging Curator
    requests: [{<<: *logging-container, each: [curator]}]

  - id: logging-curator-ops
    title: Curator ops
    kind: *curator
    namespace: *logging-namespace
    when: *logging-ops
    selector: [{variable: openshift_logging_curator_ops_nodeselector}]
    project: *logging-project
    asserted: Logging Curator
    requests: [{<<: *logging-container, each: [curator_ops]}]

  - id: logging-mux
    title: the logging mux
    kind: DeploymentConfig
    namespace: *logging-namespace
    when: [*logging, openshift_logging_use_mux]
    selector: [{variable: openshift_logging_mux_nodeselector}]
    project: *logging-project
    replicas-variable: openshift_logging_mux_replicas
    asserted: Logging Mux
    requests: [{<<: *logging-container, each: [mux]}]

  - id: logging-fluentd
    title: Fluentd
    kind: DaemonSet
    namespace: *logging-namespace
    when: *logging
    selector: [{variable: openshift_logging_fluentd_nodeselector}]
    labels: {named-in: openshift_logging_fluentd_hosts}
    project: *logging-project
    replicas: every-node
    requests: [{<<: *logging-container, each: [fluentd]}]

  - id: logging-eventrouter
    title: the event router
    kind: DeploymentConfig
    namespace: {variable: openshift_logging_eventrouter_namespace}
    when: [{since: "3.7"}, *logging, openshift_logging_install_eventrouter]
    selector: [{variable: openshift_logging_eventrouter_nodeselector}]
    project:
      pick:
        - {if: {is: [openshift_logging_eventrouter_namespace, [logging, openshift-logging]]}, use: *logging-project}
        - {use: listed}
    replicas-variable: openshift_logging_eventrouter_replicas
    asserted: Logging EventRouter
    requests:
      - {memory: {from: [openshift_logging_eventrouter_memory_limit]}}
      - {when: {since: 3.9.34 3.10.29 3.11.0-0.10.0}, cpu: {from: [openshift_logging_eventrouter_cpu_request]}}

  - id: prometheus
    title: Prometheus
    kind: StatefulSet
    namespace: openshift-metrics
    when: *prometheus
    left-out: {pick: [{if: *prometheus-gone, use: "builds from 3.11.24 no longer deploy it, but earlier ones do"}]}
    selector: [{variable: openshift_prometheus_node_selector}]
    asserted: Prometheus
    claims:
      - each:
          - {part: prometheus, claim: prometheus}
          - {part: prometheus_alertmanager, claim: prometheus-alertmanager}
          - {part: prometheus_alertbuffer, claim: prometheus-alertbuffer}
        name: $claim
        when: {is: [openshift_$part_storage_type, [pvc]]}
        size: {from: [openshift_$part_pvc_size, openshift_$part_storage_volume_size], else: 10Gi}
        modes: {from: [openshift_$part_pvc_access_modes]}
        labels: {from: [openshift_$part_storage_labels]}
        class: {from: [openshift_$part_sc_name, openshift_$part_storage_class]}
        volume: $part
        cures:
          - *default-class
          - name a class in `openshift_$part_storage_class`
          - before 3.10, set `openshift_$part_storage_kind`, with an `openshift_$part_storage_volume_size` that holds the claim
    requests:
      - <<: *monitoring-container
        each: [prometheus, prometheus_alertmanager, prometheus_alertbuffer, prometheus_oauth_proxy, prometheus_oauth_proxy]

  - id: prometheus-node-exporter
    title: the node exporter
    kind: DaemonSet
    namespace: openshift-metrics
    when: [{since: "3.9"}, {not: *prometheus-gone}, *prometheus, openshift_prometheus_node_exporter_install]
    replicas: every-node
    requests: [{<<: *monitoring-container, each: [prometheus_node_exporter]}]

  - id: grafana
    title: Grafana
    kind: Deployment
    namespace: openshift-grafana
    when:
      - {since: "3.9"}
      - {not: *prometheus-gone}
      - any:
          - [{before: 3.11.0-0.5.0}, {set: openshift_grafana_node_selector}]
          - [{since: 3.11.0-0.5.0}, openshift_hosted_prometheus_deploy, openshift_hosted_grafana_deploy]
    left-out: {pick: [{if: {before: 3.11.0-0.5.0}, use: only playbooks/openshift-grafana/config.yml deploys it}]}
    selector: [{variable: openshift_grafana_node_selector}]
    asserted: Grafana
    requests: [{<<: *monitoring-container, each: [grafana, grafana_oauth_proxy]}]

  - id: monitor-availability
    title: the availability monitor
    kind: DeploymentConfig
    namespace: openshift-monitor-availability
    when: [{since: "3.10"}, openshift_monitor_availability_install]
    project: inherits
    requests: [{cpu: {fixed: 30m}, memory: {fixed: 70Mi}}]

  - id: service-catalog
    title: the service catalog
    kind: DaemonSet
    name: apiserver
    namespace: kube-service-catalog
    when: [openshift_enable_service_catalog, {not: openshift_service_catalog_remove}]
    selector:
      pick: [{if: {since: "3.10"}, use: *on-masters}, {use: [{variable: openshift_service_catalog_nodeselector}]}]
    labels: {pick: [{if: {before: "3.10"}, use: first-master}]}
    replicas: every-node
    waits: []

  - id: ansible-service-broker
    title: the Ansible service broker
    kind: DeploymentConfig
    name: asb
    namespace: openshift-ansible-service-broker
    when: *service-broker
    selector: {pick: [{if: *broker-selector-works, use: [{variable: ansible_service_broker_node_selector}]}]}
    project: {pick: [{if: {not: *broker-selector-works}, use: inherits}]}
    claims:
      - name: etcd
        # Without a deployment type, which the installer demands, the files are only part of what it is given.
        when: [*with-claims, {before: "3.10"}, {any: [{set: openshift_deployment_type}, {set: deployment_type}]}]
        size: {fixed: 1G}
        volume: hosted_etcd
        cures:
          - set `openshift_hosted_etcd_storage_kind`, for example to nfs with a host in [nfs]
          - *default-class
          - set `ansible_service_broker_install` to false

  - id: template-service-broker
    title: the template service broker
    kind: DaemonSet
    name: apiserver
    namespace: openshift-template-service-broker
    when: *template-broker
    selector:
      pick:
        - {if: {since: "3.10"}, use: *on-masters}
        - {if: {since: 3.7.16}, use: [{variable: template_service_broker_selector}]}
    project: {pick: [{if: {before: 3.7.16}, use: inherits}]}
    replicas: every-node
    asserted: {pick: [{if: {before: "3.10"}, use: Template Service Broker}]}
    waits: []

  - id: olm
    title: the operator lifecycle manager
    kind: Deployment
    name: olm-operator
    namespace: operator-lifecycle-manager
    when: [{since: "3.11"}, openshift_enable_olm]

  - &cloudforms
    id: cfme
    title: CloudForms
    kind: StatefulSet
    name: cloudforms
    namespace: openshift-management
    when: *cfme
    project:
      pick:
        - {if: {before: 3.9.41}, use: inherits}
        - if: {any: [{since: "3.10"}, {set: openshift_management_nodeselector}]}
          use: {variable: openshift_management_nodeselector}
    waits: []
    # With NFS, the installer makes two volumes that fit.
    claims:
      - each:
          - {claim: cloudforms-server, size: 5Gi, while: []}
          - {claim: cloudforms-postgresql, size: 15Gi, while: {not: {has: [openshift_management_app_template, ext-db]}}}
        name: $claim
        when:
          - $while
          - any:
              - {is: [openshift_management_storage_class, [preconfigured]]}
              - [{given: openshift_cloudprovider_kind}, {is: [openshift_management_storage_class, [cloudprovider]]}]
        size: {fixed: $size}
        awaited: {is: [openshift_management_storage_class, [cloudprovider]]}
        cures:
          - *default-class
          - set `openshift_management_storage_class` to nfs
    requests: [{<<: *cfme-container, each: [{part: APPLICATION, cpu: 1000m, memory: 6144Mi}]}]
  - &cloudforms-part
    <<: *cloudforms
    kind: DeploymentConfig
    name: httpd
    claims: []
    requests: [{<<: *cfme-container, each: [{part: HTTPD, cpu: 500m, memory: 512Mi}]}]
  - <<: *cloudforms-part
    name: memcached
    requests: [{<<: *cfme-container, each: [{part: MEMCACHED, cpu: 200m, memory: 64Mi}]}]
  - <<: *cloudforms-part
    name: postgresql
    when: [*cfme, {not: {has: [openshift_management_app_template, ext-db]}}]
    requests: [{<<: *cfme-container, each: [{part: POSTGRESQL, cpu: 500m, memory: 4Gi}]}]

  - id: descheduler
    title: the descheduler
    kind: CronJob
    name: descheduler-cronjob
    namespace: openshift-descheduler
    when: [{since: "3.10"}, openshift_descheduler_install]
    selector: [{variable: openshift_descheduler_cronjob_node_selector}]

  - id: node-problem-detector
    title: the node problem detector
    kind: DaemonSet
    namespace: openshift-node-problem-detector
    when: [{since: "3.10"}, openshift_node_problem_detector_install]
    replicas: every-node

  - id: autoheal
    title: autoheal
    kind: Deployment
    namespace: openshift-autoheal
    when: [{since: "3.10"}, openshift_autoheal_deploy]
    project: inherits

  - id: cluster-autoscaler
    title: the cluster autoscaler
    kind: Deployment
    namespace: openshift-autoscaler
    when: [{since: "3.11"}, openshift_cluster_autoscaler_install]
    selector: [{variable: openshift_cluster_autoscaler_node_selector}]

  - id: provisioners-efs
    title: the EFS provisioner
    kind: DeploymentConfig
    namespace: openshift-infra
    when: openshift_provisioners_efs
    left-out: only playbooks/openshift-provisioners/config.yml deploys it
    selector: [{variable: openshift_provisioners_efs_nodeselector}]
    project: listed
    asserted: Provisioners

  - id: apps
    title: an ordinary application pod
    kind: Pod
    project: inherits
    outcome: the install would succeed, but every application pod would stay Pending

  - id: builds
    title: a build pod
    kind: Pod
    when:
      any:
        - {set: openshift_builddefaults_nodeselectors}
        - {set: openshift_buildoverrides_nodeselectors}
        - {set: openshift_builddefaults_json}
        - {set: openshift_buildoverrides_json}
    selector: [{variable: openshift_builddefaults_nodeselectors}, {variable: openshift_buildoverrides_nodeselectors}]
    project: inherits
    outcome: the install would succeed, but every build would stay Pending

storage:
  classes:
    - each:
        - {cloud: aws, class: gp2, provisioner: aws-ebs, from: "3.6"}
        - {cloud: gce, class: standard, provisioner: gce-pd, from: "3.6"}
        - {cloud: openstack, class: standard, provisioner: cinder, from: "3.6"}
        - {cloud: azure, class: azure-standard, provisioner: azure-disk, from: "3.10"}
        - {cloud: vsphere, class: {pick: [{if: {since: "3.11"}, use: vsphere-standard}, {use: standard}]}, provisioner: vsphere-volume, from: "3.9"}
      when: [{since: $from}, {is: [openshift_cloudprovider_kind, [$cloud]]}]
      name: {from: [openshift_storageclass_name], else: $class}
      provisioner: kubernetes.io/$provisioner
      default-if: openshift_storageclass_default

    - each: &gluster-clusters [{group: glusterfs, usual: storage}, {group: glusterfs_registry, usual: registry}]
      when: [{hosts: [$group, 1]}, openshift_storage_$group_storageclass]
      name: {fixed: "glusterfs-{{ openshift_storage_$group_name | default('$usual') }}"}
      provisioner: kubernetes.io/glusterfs
      default-if: openshift_storage_$group_storageclass_default

    - each: *gluster-clusters
      when: [{hosts: [$group, 1]}, openshift_storage_$group_block_storageclass]
      name: {fixed: "glusterfs-{{ openshift_storage_$group_name | default('$usual') }}-block"}
      provisioner: gluster.org/glusterblock
      default-if: openshift_storage_$group_block_storageclass_default

    # It offers whatever is mounted on the nodes, which is taken to be enough.
    - when: [{since: "3.10"}, openshift_persistentlocalstorage_enabled]
      name: {from: [openshift_persistentlocalstorage_classes]}
      provisioner: the local volume provisioner

  volumes:
    - each:
        - {id: hosted_registry, usual: registry, size: 5Gi, modes: *registry-modes}
        - {id: hosted_etcd, usual: etcd, size: 1Gi, modes: {from: [openshift_hosted_etcd_storage_access_modes]}}
        - {id: logging, usual: logging-es, size: 10Gi, modes: {from: [openshift_logging_storage_access_modes]}}
        - {id: loggingops, usual: logging-es-ops, size: 10Gi, modes: {from: [openshift_loggingops_storage_access_modes]}}
        - {id: metrics, usual: metrics, size: 10Gi, modes: {from: [openshift_metrics_storage_access_modes]}}
        - {id: prometheus, usual: prometheus, size: 10Gi, modes: {from: [openshift_prometheus_storage_access_modes]}}
        - id: prometheus_alertmanager
          usual: prometheus-alertmanager
          size: 10Gi
          modes: {from: [openshift_prometheus_alertmanager_storage_access_modes]}
        - id: prometheus_alertbuffer
          usual: prometheus-alertbuffer
          size: 10Gi
          modes: {from: [openshift_prometheus_alertbuffer_storage_access_modes]}
      id: $id
      when:
        - any:
            - {is: [openshift_$id_storage_kind, [nfs, openstack, glusterfs]]}
            - [{since: "3.10"}, {is: [openshift_$id_storage_kind, [hostpath]]}]
        - openshift_$id_storage_create_pv
      name: "{{ openshift_$id_storage_volume_name | default('$usual') }}-volume"
      size: {from: [openshift_$id_storage_volume_size], else: $size}
      modes: $modes

  extra-volumes: {from: [openshift_persistent_volume_extras]}
  extra-claims: {from: [openshift_persistent_volume_claims_extras]}

# Groups whose hosts must be in [nodes] too.
node-hosts:
  - group: masters
    when: {since: "3.10"}
    why: from 3.10 the control plane runs as pods, and only hosts in [nodes] are set up to run any
  - group: glusterfs
    when: *native-gluster
    why: native GlusterFS runs as pods, so the playbook would stop when it labels a node that does not exist
  - group: glusterfs_registry
    when: *native-registry-gluster
    why: native GlusterFS runs as pods, so the playbook would stop when it labels a node that does not exist

# Said when no node has a label that users expect the installer to give.
label-notes:
  - key: node-role.kubernetes.io/compute
    when: *hands-out-compute
    at: openshift_hosted_infra_selector
    note: 3.9 gives the compute role only to nodes that are not masters and match no term of `openshift_hosted_infra_selector`
  - key: node-role.kubernetes.io/infra
    when: {before: "3.10"}
    note: the installer gives the infra role only from 3.10
  - key: node-role.kubernetes.io/master
    when: [{since: "3.9"}, {before: "3.10"}]
    note: 3.9 gives the master role to the hosts that are in both [masters] and [nodes]
  - key: node-role.kubernetes.io/master
    when: {since: "3.10"}
    note: from 3.10, being in [masters] gives a node no label; only its node group does

checks:
  # Bugs
  - rule: installer-bug
    at: ansible_service_broker_node_selector
    workload: ansible-service-broker
    when: [{since: "3.9"}, {not: *broker-selector-works}, *service-broker]
    message: this build ignores `ansible_service_broker_node_selector`, so the broker's pods land on the compute nodes
    label: the pods follow the project default, `osm_default_node_selector`, instead
    help: use 3.9.28 or later (on 3.10, 3.10.0-0.33.0), the first build that honours it

  - rule: installer-bug
    at: openshift_management_install_management
    workload: cfme
    when: [{since: 3.9.41}, {before: "3.10"}, *cfme, {not: {set: openshift_management_nodeselector}}]
    message: on 3.9 the default selector of CloudForms has a type that the installer itself rejects
    label: its project gets a mapping where a list is needed
    stops: cannot be converted to a list
    help: set `openshift_management_nodeselector` to a string, such as region=infra

  # Variables that a release ignores
  - &ignored
    rule: ignored-variable
    severity: warning
    for: nodes
    at: openshift_node_labels
    when: [{since: "3.10"}, {not: [{since: "3.11"}, *refuses-removed]}]
    message: "`openshift_node_labels` has no effect from 3.10"
    label: no node gets these labels
    help: move them to the `labels` of a group in `openshift_node_groups`; builds from 3.11.74 refuse the variable

  - <<: *ignored
    at: openshift_node_kubelet_args
    when: [{since: "3.10"}, {not: [{since: "3.11"}, *refuses-removed]}, {has: [openshift_node_kubelet_args, node-labels]}]
    message: "`openshift_node_kubelet_args` has no effect from 3.10"

  - <<: *ignored
    at: openshift_hostname
    when: [{since: 3.10.54 3.11.23}, {not: *refuses-removed}]
    message: "`openshift_hostname` has no effect on this build"
    label: the node takes the machine's own name
    help: remove it; builds from 3.10.106 and 3.11.74 refuse it

  - <<: *ignored
    at: openshift_node_group_name
    when: {before: "3.10"}
    message: node groups label no node before 3.10
    label: this has no effect
    help: use `openshift_node_labels`, or pass --release if the inventory is for a later release

  - <<: *ignored
    at: openshift_scheduleable
    when: {since: "3.9"}
    message: "`openshift_scheduleable` has no effect from 3.9"
    label: only 3.6 and 3.7 read this spelling
    help: write `openshift_schedulable`

  - <<: *ignored
    each:
      - &old-1 {old: openshift_hosted_logging_deploy, new: "`openshift_logging_install_logging`", since: "3.11"}
      - &old-2 {old: openshift_hosted_metrics_deploy, new: "`openshift_metrics_install_metrics`", since: "3.11"}
      - &old-3 {old: openshift_hosted_logging_elasticsearch_nodeselector, new: "`openshift_logging_es_nodeselector`", since: "3.11"}
      - &old-4 {old: openshift_hosted_logging_elasticsearch_ops_nodeselector, new: "`openshift_logging_es_ops_nodeselector`", since: "3.11"}
      - &old-5 {old: openshift_hosted_logging_kibana_nodeselector, new: "`openshift_logging_kibana_nodeselector`", since: "3.11"}
      - &old-6 {old: openshift_hosted_logging_kibana_ops_nodeselector, new: "`openshift_logging_kibana_ops_nodeselector`", since: "3.11"}
      - &old-7 {old: openshift_hosted_logging_curator_nodeselector, new: "`openshift_logging_curator_nodeselector`", since: "3.11"}
      - &old-8 {old: openshift_hosted_logging_curator_ops_nodeselector, new: "`openshift_logging_curator_ops_nodeselector`", since: "3.11"}
      - &old-9 {old: openshift_hosted_logging_fluentd_nodeselector_label, new: "`openshift_logging_fluentd_nodeselector`", since: "3.11"}
    for: first-master
    at: $old
    when: [{since: 3.11.0-0.16.0}, {not: *refuses-removed}]
    message: "`$old` has no effect on this build"
    label: builds from 3.11.74 refuse it
    help: use $new

  - <<: *ignored
    each:
      - {name: template_service_broker_selector, deployed: *template-broker, title: the template service broker}
      - {name: openshift_service_catalog_nodeselector, deployed: openshift_enable_service_catalog, title: the service catalog}
    for: first-master
    at: $name
    when: [{since: "3.10"}, $deployed]
    message: "`$name` has no effect from 3.10"
    label: $title always runs on the masters
    help: remove it

  - <<: *ignored
    each:
      - {name: ansible_service_broker_node_selector, from: 3.9.28, deployed: [{before: "3.9"}, *service-broker]}
      - {name: openshift_metrics_server_node_selector, from: 3.11.116, deployed: *metrics-server}
      - {name: openshift_metrics_schema_job_nodeselector, from: 3.11.218, deployed: [{since: "3.10"}, *hawkular]}
      - {name: openshift_management_nodeselector, from: 3.9.41, deployed: *cfme}
      - name: openshift_router_selector
        from: "3.7"
        deployed: {not: {any: [{set: openshift_hosted_router_selector}, {set: openshift_hosted_infra_selector}]}}
    for: first-master
    at: $name
    when: [{before: $from}, $deployed]
    message: "`$name` places no pod on this build"
    label: the pods get this selector only from $from
    help: remove it, or use $from or later

  - <<: *ignored
    for: first-master
    at: openshift_cluster_monitoring_operator_node_selector
    when: [{since: "3.10"}, {before: "3.11"}, openshift_monitoring_deploy, openshift_cluster_monitoring_operator_install]
    message: on 3.10 the monitoring pods do not get `openshift_cluster_monitoring_operator_node_selector`
    label: the installer at most checks that some node matches it
    help: expect the pods on any node; 3.11 is the first release that places them

  - <<: *ignored
    each: [logging, metrics]
    for: first-master
    at: openshift_$each_install_$each
    when: [*on-36, {written-true: openshift_$each_install_$each}, {not: openshift_hosted_$each_deploy}]
    message: on 3.6 the install deploys $each only with `openshift_hosted_$each_deploy`
    label: this alone does not turn it on
    help: set `openshift_hosted_$each_deploy` to true

  - <<: *ignored
    each: [prometheus, grafana]
    for: first-master
    at: openshift_hosted_$each_deploy
    when: [*prometheus-gone, openshift_hosted_$each_deploy, openshift_enable_unsupported_configurations]
    message: "`openshift_hosted_$each_deploy` deploys nothing: builds from 3.11.24 dropped this component"
    label: cluster monitoring has taken its place
    help: remove it, or name an earlier build with --installer-version

  - <<: *ignored
    each:
      - name: openshift_hosted_prometheus_deploy
        while: *on-36
        help: Prometheus came with 3.7
      - name: openshift_hosted_grafana_deploy
        while: {before: 3.11.0-0.5.0}
        help: on 3.9 and 3.10, run playbooks/openshift-grafana/config.yml after the install
      - name: openshift_cluster_monitoring_operator_install
        while: [{since: "3.10"}, {before: 3.11.0-0.25.0}, {not: openshift_monitoring_deploy}]
        help: set `openshift_monitoring_deploy` to true as well
    for: first-master
    at: $name
    when: [$while, $name]
    message: "`$name` deploys nothing on this release"
    label: the install goes on without it
    help: $help
