# Where a fresh install with openshift-ansible stops. Read from the last tag of each release branch.
# This goes on from profile.yaml, and may use its anchors. The format is in docs/installer-profiles.md.
# To Jinja a string and a mapping are sequences too, so a list is also told by the bracket that its JSON starts with.

shared-by-assertions:
  - &at-once at once, before it changes a host
  - &at-prerequisites at the start of prerequisites.yml
  - &at-init in its first checks, with at most repositories and base packages installed
  - &at-runtime in prerequisites.yml, as it comes to the container runtime
  - &at-health in the health checks, before it installs OpenShift
  - &at-hosts midway, as it sets up the hosts for OpenShift
  - &at-masters midway, as it sets up the masters, with etcd already installed
  - &at-the-end near the end, with the cluster already built
  # Before 3.9 there is no way to skip them.
  - &checked {any: [{before: "3.9"}, *sanity-checks]}
  - &enterprise openshift_deployment_type | d(deployment_type) | d == 'openshift-enterprise'
  - &origin openshift_deployment_type | d(deployment_type) | d == 'origin'
  - &type-variables [openshift_deployment_type, deployment_type]
  - &formats-checked [{since: 3.9.34 3.10.28 3.11.0-0.5.0}, *sanity-checks]
  - &releases-compared [{since: 3.10.0-0.22.0}, "l_release is match('[0-9]+([.][0-9]+){1,2}$')"]
  - &other-tag [*releases-compared, openshift_image_tag is number or l_release not in openshift_image_tag | string]
  - &other-package [*releases-compared, openshift_pkg_version is number or l_release not in openshift_pkg_version | string]
  - &json-checked [{since: 3.11.0-0.5.0}, *sanity-checks]
  - &providers-listed >-
    openshift_master_identity_providers is sequence and openshift_master_identity_providers is not string
    and not openshift_master_identity_providers | reject('mapping') | list
  - &htpasswd-checked
    - {since: 3.10.0-0.29.0}
    - *sanity-checks
    - openshift_master_manage_htpasswd | d not in l_yes
    - {any: [{before: 3.10.28}, {since: "3.11"}, openshift_master_manage_htpasswd | d(none) is not none]}
  - &sessions-listed >-
    [openshift_master_session_auth_secrets | d([]), openshift_master_session_encryption_secrets | d([])]
    | select('sequence') | reject('string') | reject('mapping') | list | length == 2
  - &sessions-paired
    - *sessions-listed
    - {any: [{before: "3.10"}, [{set: openshift_master_session_auth_secrets}, {set: openshift_master_session_encryption_secrets}]]}
    - openshift_master_session_auth_secrets | d([]) | length == openshift_master_session_encryption_secrets | d([]) | length
  # The scale-up playbooks make no health checks.
  - &health-checked
    - {not: {any: [{hosts: [new_nodes, 1]}, {hosts: [new_masters, 1]}]}}
    - ansible_distribution != 'Fedora'
    - group_names | select('in', ['masters', 'nodes', 'etcd']) | list
  - &s3 [openshift_hosted_manage_registry, {is: [openshift_hosted_registry_storage_kind, [object]]}, {is: [openshift_hosted_registry_storage_provider, [s3]]}]

# A name that starts with `l_` is not the installer's. It holds what several expressions need.
defaults:
  skip_sanity_checks: false
  openshift_master_api_port: {pick: [{if: {since: 3.10.0-0.27.0}, use: "8443"}, {use: 8443}]}
  # What a script fills in before the install, such as ${VERSION}.
  l_placeholder: "[$<%]"
  l_release:
    pick:
      - {if: {since: "3.11"}, use: "{{ openshift_release | d('3.11') | string | regex_replace('^v', '') }}"}
      - {use: "{{ openshift_release | d('3.10') | string | regex_replace('^v', '') }}"}
  # What the sanity checks take for true, which is not quite what `bool` does.
  l_yes: [true, 1, "1", "True", "true", "TRUE", "Yes", "yes", "YES", "Y", "y", "On", "on", "ON"]
  l_plugins: {pick: [{if: {since: 3.10.48 3.11.0-0.29.0}, use: 6}, {if: {since: 3.10.0-0.2.0}, use: 5}, {use: 4}]}
  l_docker: {pick: [{if: {since: 3.10.0-0.29.0}, use: "1.13"}, {use: 1.9.1}]}
  l_kernels: {"7.5": 3.10.0-862.31.1, "7.6": 3.10.0-957.27.2, "7.7": 3.10.0-1062}
  l_memory_gb: >-
    {{ openshift_check_min_host_memory_gb | d(0) | float or (16 if 'masters' in group_names else 8) }}
  l_disk_gb: >-
    {{ openshift_check_min_host_disk_gb | d(0) | float or (40 if 'masters' in group_names else 20 if 'etcd' in group_names else 15) }}
  l_free_bytes: >-
    {{ (ansible_mounts | selectattr('mount', 'eq', '/') | list + ansible_mounts | selectattr('mount', 'eq', '/var') | list)[-1].size_available
    + ansible_mounts | selectattr('mount', 'match', '/var/') | selectattr('size_available', 'defined') | map(attribute='size_available') | sum }}
  l_disabled_checks: "{{ ([openshift_disable_check | d] | flatten | join(',')).split(',') | map('trim') | list }}"
  l_allowed_registries: >-
    {%- set policy = openshift_master_image_policy_config | d({}) -%}
    {%- set policy = policy | from_json if policy is string else policy -%}
    {%- if openshift_master_image_policy_allowed_registries_for_import | d(none) is not none -%}
    {{ openshift_master_image_policy_allowed_registries_for_import }}
    {%- elif policy is mapping and policy.allowedRegistriesForImport | d(none) is sequence -%}
    {{ policy.allowedRegistriesForImport | map(attribute='domainName') | map('d', '*') | list }}
    {%- endif -%}
  l_gluster_tags: >-
    {{ [openshift_storage_glusterfs_image | d(':latest') | regex_replace('^.*rhgs-server-rhel7v?(:[^-]*)(-.*)?$', '\1'),
    openshift_storage_glusterfs_heketi_image | d(':latest') | regex_replace('^.*rhgs-volmanager-rhel7v?(:[^-]*)(-.*)?$', '\1'),
    openshift_storage_glusterfs_block_image | d(':latest') | regex_replace('^.*rhgs-gluster-block-prov-rhel7v?(:[^-]*)(-.*)?$', '\1')] }}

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
  - openshift_prometheus_pvc_name
  - openshift_prometheus_alertmanager_pvc_name
  - openshift_prometheus_alertbuffer_pvc_name
  - openshift_logging_fluentd_app_port
  - openshift_logging_fluentd_ops_host
  - openshift_logging_mux_app_port
  - openshift_logging_mux_ops_host
  - openshift_master_oauth_template
  - openshift_cluster_id

assertions:
  # Groups and hosts
  - group: nfs
    when: {hosts: [nfs, 2]}
    message: there are several NFS hosts, and the installer sets up only one
    label: this group has more than one host
    stops: The nfs group must be limited to one host
    stage: *at-once
    help: leave one host in [nfs]; name any other server in a component's `_storage_host`

  # Files that set no deployment type are only part of the input.
  - at: *type-variables
    group: etcd
    when: [{since: 3.7.0-0.126.4}, {before: 3.10.0-0.36.0}, {not: {hosts: [etcd, 1]}}, not openshift_node_bootstrap | d]
    message: the inventory has no host in [etcd]
    label: an install needs etcd hosts
    stops: Running etcd as an embedded service is no longer supported.
    stage: *at-once
    help: list one, three or five hosts in [etcd]; the masters will do

  - for: nodes
    at: openshift_kubelet_name_override
    when:
      - {since: 3.10.56 3.11.30}
      - {not: [{since: 3.10.142 3.11.110}, {is: [openshift_cloudprovider_kind, [azure]]}]}
      - "'new_nodes' in group_names or not groups.new_nodes | d"
    message: "`openshift_kubelet_name_override` is refused on a new node"
    label: only an upgrade, or a cluster on Azure, may set this
    stops: openshift_kubelet_name_override Cannot be defined for new hosts
    stage: *at-prerequisites
    help: remove it, and give the machine itself the host name that its node is to have

  - each:
      - {name: openshift_public_hostname, while: {since: "3.7"}}
      - {name: openshift_hostname, while: [{since: "3.7"}, {before: 3.10.54 3.11.23}]}
      - {name: openshift_kubelet_name_override, while: [{since: 3.10.142 3.11.110}, {is: [openshift_cloudprovider_kind, [azure]]}]}
    for: cluster
    at: $name
    if-known: true
    when: [$while, *checked, $name | string | length > 63]
    message: "`$name` is too long"
    label: "{{ $name | string | length }} characters"
    stops: $name must be 63 characters or less
    stage: *at-init
    help: use a name of at most 63 characters

  - for: masters
    at: openshift_schedulable
    when: [{since: 3.9.30}, {not: openshift_schedulable}]
    message: a master is made unschedulable, which the installer refuses
    label: one such master is enough, whatever the others say
    stops: No schedulable masters found
    stage: *at-once
    help: remove `openshift_schedulable` from every master; the project default keeps application pods off them

  - group: masters
    when:
      - {since: 3.11.155}
      - {any: [[{hosts: [masters, 2]}, {not: {hosts: [new_masters, 1]}}], {hosts: [new_masters, 2]}]}
      - {not: {given: openshift_master_cluster_hostname}}
    message: there are several masters, and no `openshift_master_cluster_hostname`
    label: this group has more than one host
    stops: openshift_master_cluster_hostname must be set when deploying multiple masters
    stage: *at-once
    help: set `openshift_master_cluster_hostname` to the name of the load balancer in front of the masters

  # The deployment type and the version
  - each: [openshift_deployment_type, openshift_release, openshift_image_tag, openshift_pkg_version]
    at: $each
    rule: misread-value
    severity: warning
    when: $each | string is search(l_placeholder)
    message: "`$each` holds a placeholder"
    label: Ansible does not fill this in
    help: check the file that your script makes of this one

  - &deployment-type
    for: cluster
    at: openshift_deployment_type
    if-known: true
    when: [*checked, openshift_deployment_type | string is not search(l_placeholder)]
    one-of:
      pick:
        - {if: {since: "3.7"}, use: [origin, openshift-enterprise]}
        - {use: [origin, openshift-enterprise, online, enterprise, atomic-enterprise]}
    stops: {pick: [{if: {since: "3.9"}, use: "openshift_deployment_type must be defined and one of origin, openshift-enterprise"}]}
    stage: {pick: [{if: {since: "3.9"}, use: *at-init}]}

  - <<: *deployment-type
    at: deployment_type
    when: [*checked, {not: {set: openshift_deployment_type}}, deployment_type | string is not search(l_placeholder)]

  # The playbook needs it for a host's facts, before it comes to the sanity checks.
  - for: cluster
    at-host: true
    if-known: true
    when:
      - [{since: 3.9.0-0.11.0}, {not: {any: [{set: openshift_deployment_type}, {set: deployment_type}]}}]
      - hostvars[groups.masters[0]].openshift_deployment_type is defined or hostvars[groups.masters[0]].deployment_type is defined
    message: a host does not get the deployment type that the first master has
    label: the installer needs it on every host that it sets up
    stops: "'openshift_deployment_type' is undefined"
    stage: *at-init
    help: set `openshift_deployment_type` in [OSEv3:vars], and list this host's group in [OSEv3:children]

  - for: cluster
    at: openshift_release
    if-known: true
    when:
      - l_release is not search(l_placeholder)
      - any:
          - [{since: 3.6.20}, "l_release is not match('[0-9]+([.][0-9]+){1,3}$')"]
          - [*formats-checked, l_release.count('.') == 3]
    message: "`openshift_release` is not a version that the installer takes"
    label: not two or three numbers with dots between them
    stops:
      pick:
        - {if: l_release.count('.') == 3, use: "openshift_release must be in the format v#[.#[.#]]."}
        - {use: openshift_release is "…" which is not a valid version string.}
    stage: {pick: [{if: l_release.count('.') == 3, use: *at-init}, {use: *at-once}]}
    help: write the release alone, such as v3.11; a build goes in `openshift_image_tag` and `openshift_pkg_version`

  - for: masters
    at: openshift_release
    if-known: true
    when: [{since: "3.9"}, openshift_release is number, openshift_release == 3.1]
    message: the installer has no scheduler policy for release 3.1
    label: this is a number, and loses its last zero
    stops: Unknown short_version 3.1
    stage: *at-masters
    help: write v3.10

  - each:
      - {name: openshift_image_tag, differs: *other-tag, example: "v{{ l_release }}"}
      - {name: openshift_pkg_version, differs: *other-package, example: "-{{ l_release }}*"}
    at: $name
    if-known: true
    when: [$differs, $name | string is not search(l_placeholder)]
    message: "`$name` does not name the release, which is {{ l_release }}"
    label: "{{ 'Ansible reads this as a number' if $name is number else 'this must contain ' ~ l_release }}"
    stops: $name must match same major version as openshift_release.
    stage: *at-init
    help: write $example, or remove it and leave the choice to `openshift_release`

  # In "v{{ openshift_release }}" the playbook has dropped the release's own `v` by now, so two of them pass.
  - each:
      - type: *enterprise
        while: {since: "3.7"}
        form: v+[0-9]+([.][0-9]+)+(-[0-9]+([.][0-9]+)*)?$
        words: a `v` and numbers, such as v3.11.98
      - type: *origin
        while: [{since: 3.9.0-0.17.0}, {before: 3.10.0-0.16.0}]
        form: v*[0-9]+[.][0-9]+[.][0-9]+(-[A-Za-z0-9_.-]*)?$
        words: three numbers, such as v3.9.0
      - type: *origin
        while: {since: 3.10.0-0.16.0}
        form: v*[0-9]+[.][0-9]+
        words: a version, such as v3.11.0
    at: openshift_image_tag
    if-known: true
    when:
      - $while
      - *checked
      - $type
      - {not: *other-tag}
      - openshift_image_tag | string is not search(l_placeholder)
      - openshift_image_tag and openshift_image_tag | string is not match('latest$|$form')
    message: "`openshift_image_tag` is not in the form that this deployment type needs"
    label: not $words
    stops: openshift_image_tag must be in the format v#.#
    stage: *at-init
    help: write $words
    meant: "'v' ~ openshift_image_tag if openshift_image_tag is string and ('v' ~ openshift_image_tag) is match('$form') else none"

  - at: openshift_pkg_version
    if-known: true
    when:
      - [*formats-checked, {not: *other-package}]
      - openshift_pkg_version and openshift_pkg_version | string is not match('-|' ~ l_placeholder)
    message: "`openshift_pkg_version` does not start with a dash"
    label: this is put straight after a package's name
    stops: openshift_pkg_version must be in the format -[optional.release].
    stage: *at-init
    help: start it with a dash, as in -3.11.98 or -3.11*
    meant: "'-' ~ openshift_pkg_version if openshift_pkg_version is string and openshift_pkg_version is match('[0-9]+[.][0-9]+[.*]') else none"

  - for: cluster
    at: containerized
    when:
      - [{since: 3.9.0-0.43.0}, {before: 3.10.0-0.16.0}, *sanity-checks, containerized, *origin]
      - {not: {any: [{given: openshift_release}, {given: openshift_image_tag}]}}
    severity: warning
    message: a containerized install of Origin names no version
    label: this needs a release or an image tag
    stops: To install a containerized Origin release, you must set openshift_release or openshift_image_tag
    stage: *at-init
    help: set `openshift_release`, unless the playbook gets it with -e

  # Removed variables
  - &removed
    for: cluster
    when: *refuses-removed
    message: "`$old` has been removed, and the installer refuses it"
    label: refused whatever its value
    stops: "Found removed variables: $old"
    stage: *at-init
    help: remove it; $new
    removed:
      openshift_hostname: a new node takes the machine's own host name

  - <<: *removed
    when: [{since: 3.10.147 3.11.116}, *sanity-checks]
    removed: {openshift_set_node_ip: no variable has taken its place}

  - <<: *removed
    when: [{since: "3.11"}, *refuses-removed]
    removed: {oreg_auth_credentials_replace: the credentials are now always replaced}

  - &replaced
    <<: *removed
    help: remove it; what it did now belongs in `$new`
    removed:
      openshift_cockpit_deployer_prefix: openshift_cockpit_deployer_image
      openshift_cockpit_deployer_basename: openshift_cockpit_deployer_image
      openshift_cockpit_deployer_version: openshift_cockpit_deployer_image

  - <<: *replaced
    when: [{before: "3.11"}, *refuses-removed]
    removed:
      openshift_metrics_image_prefix: openshift_metrics_<component>_image
      openshift_metrics_image_version: openshift_metrics_<component>_image
      openshift_grafana_proxy_image_prefix: openshift_grafana_proxy_image
      openshift_grafana_proxy_image_version: openshift_grafana_proxy_image
      openshift_logging_image_prefix: openshift_logging_image
      openshift_logging_image_verion: openshift_logging_image
      openshift_logging_curator_image_prefix: openshift_logging_curator_image
      openshift_logging_curator_image_version: openshift_logging_curator_image
      openshift_logging_elasticsearch_image_prefix: openshift_logging_elasticsearch_image
      openshift_logging_elasticsearch_image_version: openshift_logging_elasticsearch_image
      openshift_logging_elasticsearch_proxy_image_prefix: openshift_logging_elasticsearch_proxy_image
      openshift_logging_elasticsearch_proxy_image_version: openshift_logging_elasticsearch_proxy_image
      openshift_logging_fluentd_image_prefix: openshift_logging_fluentd_image
      openshift_logging_fluentd_image_version: openshift_logging_fluentd_image
      openshift_logging_kibana_image_prefix: openshift_logging_kibana_image
      openshift_logging_kibana_image_version: openshift_logging_kibana_image
      openshift_logging_kibana_proxy_image_prefix: openshift_logging_kibana_proxy_image
      openshift_logging_kibana_proxy_image_version: openshift_logging_kibana_proxy_image
      openshift_logging_mux_image_prefix: openshift_logging_mux_image
      openshift_logging_mux_image_version: openshift_logging_mux_image
      openshift_prometheus_image_prefix: openshift_prometheus_image
      openshift_prometheus_image_version: openshift_prometheus_image
      openshift_prometheus_proxy_image_prefix: openshift_prometheus_proxy_image
      openshift_prometheus_proxy_image_version: openshift_prometheus_proxy_image
      openshift_prometheus_altermanager_image_prefix: openshift_prometheus_alertmanager_image
      openshift_prometheus_alertmanager_image_version: openshift_prometheus_alertmanager_image
      openshift_prometheus_alertbuffer_image_prefix: openshift_prometheus_alertbuffer_image
      openshift_prometheus_alertbuffer_image_version: openshift_prometheus_alertbuffer_image
      openshift_prometheus_node_exporter_image_prefix: openshift_prometheus_node_exporter_image
      openshift_prometheus_node_exporter_image_version: openshift_prometheus_node_exporter_image
      openshift_descheduler_image_prefix: openshift_descheduler_image
      openshift_descheduler_image_version: openshift_descheduler_image
      openshift_docker_gc_version: openshift_docker_gc_image
      openshift_web_console_prefix: openshift_web_console_image
      openshift_web_console_version: openshift_web_console_image
      openshift_web_console_image_name: openshift_web_console_image
      openshift_storage_glusterfs_version: openshift_storage_glusterfs_image
      openshift_storage_glusterfs_block_version: openshift_storage_glusterfs_block_image
      openshift_storage_glusterfs_s3_version: openshift_storage_glusterfs_s3_image
      openshift_storage_glusterfs_heketi_version: openshift_storage_glusterfs_heketi_image
      openshift_storage_glusterfs_registry_version: openshift_storage_glusterfs_registry_image
      openshift_storage_glusterfs_registry_block_version: openshift_storage_glusterfs_registry_block_image
      openshift_storage_glusterfs_registry_s3_version: openshift_storage_glusterfs_registry_s3_image
      openshift_storage_glusterfs_registry_heketi_version: openshift_storage_glusterfs_registry_heketi_image

  - <<: *replaced
    when: [{since: "3.11"}, *refuses-removed]
    removed:
      oreg_url_master: oreg_url
      oreg_url_node: oreg_url
      openshift_hosted_logging_elasticsearch_pvc_prefix: openshift_logging_es_pvc_prefix
      logging_ops_hostname: openshift_logging_kibana_ops_hostname
      openshift_hosted_logging_ops_hostname: openshift_logging_kibana_ops_hostname
      openshift_hosted_logging_elasticsearch_cluster_size: openshift_logging_es_cluster_size
      openshift_hosted_logging_elasticsearch_ops_cluster_size: openshift_logging_es_ops_cluster_size
      openshift_hosted_logging_storage_kind: openshift_logging_storage_kind
      openshift_hosted_logging_storage_host: openshift_logging_storage_host
      openshift_hosted_logging_storage_labels: openshift_logging_storage_labels
      openshift_hosted_logging_storage_volume_size: openshift_logging_storage_volume_size
      openshift_hosted_loggingops_storage_kind: openshift_loggingops_storage_kind
      openshift_hosted_loggingops_storage_host: openshift_loggingops_storage_host
      openshift_hosted_loggingops_storage_labels: openshift_loggingops_storage_labels
      openshift_hosted_loggingops_storage_volume_size: openshift_loggingops_storage_volume_size
      openshift_hosted_logging_enable_ops_cluster: openshift_logging_use_ops
      openshift_hosted_logging_image_pull_secret: openshift_logging_image_pull_secret
      openshift_hosted_logging_hostname: openshift_logging_kibana_hostname
      openshift_hosted_logging_kibana_nodeselector: openshift_logging_kibana_nodeselector
      openshift_hosted_logging_kibana_ops_nodeselector: openshift_logging_kibana_ops_nodeselector
      openshift_hosted_logging_journal_source: openshift_logging_fluentd_journal_source
      openshift_hosted_logging_journal_read_from_head: openshift_logging_fluentd_journal_read_from_head
      openshift_hosted_logging_fluentd_nodeselector_label: openshift_logging_fluentd_nodeselector
      openshift_hosted_logging_elasticsearch_instance_ram: openshift_logging_es_memory_limit
      openshift_hosted_logging_elasticsearch_nodeselector: openshift_logging_es_nodeselector
      openshift_hosted_logging_elasticsearch_ops_nodeselector: openshift_logging_es_ops_nodeselector
      openshift_hosted_logging_elasticsearch_ops_instance_ram: openshift_logging_es_ops_memory_limit
      openshift_hosted_logging_storage_access_modes: openshift_logging_storage_access_modes
      openshift_hosted_logging_master_public_url: openshift_logging_master_public_url
      openshift_hosted_logging_deployer_prefix: oreg_url
      openshift_hosted_logging_deployer_version: openshift_image_tag
      openshift_hosted_logging_deploy: openshift_logging_install_logging
      openshift_hosted_logging_curator_nodeselector: openshift_logging_curator_nodeselector
      openshift_hosted_logging_curator_ops_nodeselector: openshift_logging_curator_ops_nodeselector
      openshift_hosted_metrics_storage_access_modes: openshift_metrics_storage_access_modes
      openshift_hosted_metrics_storage_host: openshift_metrics_storage_host
      openshift_hosted_metrics_storage_nfs_directory: openshift_metrics_storage_nfs_directory
      openshift_hosted_metrics_storage_volume_name: openshift_metrics_storage_volume_name
      openshift_hosted_metrics_storage_volume_size: openshift_metrics_storage_volume_size
      openshift_hosted_metrics_storage_labels: openshift_metrics_storage_labels
      openshift_hosted_metrics_deployer_prefix: oreg_url
      openshift_hosted_metrics_deployer_version: openshift_image_tag
      openshift_hosted_metrics_deploy: openshift_metrics_install_metrics
      openshift_hosted_metrics_storage_kind: openshift_metrics_storage_kind
      openshift_hosted_metrics_public_url: openshift_metrics_hawkular_hostname

  - <<: *removed
    when: [{since: "3.11"}, *refuses-removed]
    help: remove it; what it did now belongs in the `$new` of a group in `openshift_node_groups`
    removed: {openshift_node_labels: labels, openshift_node_kubelet_args: edits}

  - <<: *removed
    when: {since: 3.9.3 3.10.0-0.2.0}
    stops: The OpenShift web console extensions must now be served as URLs.
    stage: *at-once
    help: remove it; serve the files, and list their addresses in `openshift_web_console_extension_$new_urls`
    removed:
      openshift_master_extensions: script
      openshift_master_extension_scripts: script
      openshift_master_extension_stylesheets: stylesheet

  - <<: *removed
    for: first-master
    when: [{since: 3.7.0-0.129.0}, *logging]
    stops: The ES_COPY feature is no longer supported.
    stage: *at-the-end
    removed: {openshift_logging_fluentd_es_copy: the feature is gone}

  - <<: *replaced
    for: first-master
    when: [{since: 3.10.0-0.29.0}, *logging, openshift_logging_use_mux]
    stops: $old is not supported
    stage: *at-the-end
    removed: {openshift_logging_mux_default_namespaces: openshift_logging_mux_namespaces}

  - each: [ansible_service_broker, template_service_broker]
    at: $each_remove
    when: [{since: 3.7.0-0.192.0}, $each_remove, $each_install]
    message: "`$each_remove` is true, and so is `$each_install`"
    label: the broker is installed by default
    stops: Ensure $each_remove and $each_install are mutually exclusive
    stage: *at-once
    help: set `$each_install` to false

  - each: [prometheus, grafana]
    at: openshift_hosted_$each_deploy
    when: [*prometheus-gone, openshift_hosted_$each_deploy, *supported-only]
    message: "`openshift_hosted_$each_deploy` is refused: builds from 3.11.24 dropped this component"
    label: cluster monitoring has taken its place
    stops: The inventory variables 'openshift_hosted_prometheus_deploy' and 'openshift_hosted_grafana_deploy' are no longer used.
    stage: *at-once
    help: remove it; cluster monitoring is on by default, and `openshift_cluster_monitoring_operator_node_selector` places it

  - each:
      - openshift_hosted_routers
      - openshift_additional_projects
      - openshift_additional_repos
      - openshift_crio_docker_gc_node_selector
      - openshift_builddefaults_json
      - openshift_buildoverrides_json
      - openshift_master_admission_plugin_config
      - openshift_master_audit_config
      - openshift_master_htpasswd_users
      - openshift_master_identity_providers
      - openshift_master_image_policy_config
      - openshift_master_oauth_templates
      - openshift_master_open_ports
      - openshift_node_open_ports
      - container_runtime_extra_storage
    for: cluster
    at: $each
    when: [*json-checked, {invalid-json: $each}]
    message: "`$each` is a string that is not valid JSON"
    label: Ansible reads this as a string
    stops: Found invalid json format variables
    stage: *at-init
    help: write it as a Python literal (True, not true), with no quotes around it

  # The network
  - for: cluster
    at: [openshift_use_flannel, openshift_use_nuage, openshift_use_contiv, openshift_use_calico, openshift_use_kuryr, openshift_use_nsx]
    when:
      - *checked
      - >-
        [openshift_use_flannel | d, openshift_use_nuage | d, openshift_use_contiv | d, openshift_use_calico | d,
        openshift_use_kuryr | d, openshift_use_nsx | d][:l_plugins] | select('in', l_yes) | list | length
        > (0 if openshift_use_openshift_sdn | d(none) in l_yes + [none] else 1)
    message: more than one network plug-in is on
    label: OpenShift's own counts too, and is on by default
    stops: "Host Checked: … Only one of must be true."
    stage: *at-init
    help: turn on just one, and for any but OpenShift's own set `openshift_use_openshift_sdn` to false

  - each:
      - {name: openshift_use_dnsmasq, from: 3.6.131, words: Starting in 3.6 openshift_use_dnsmasq must be true}
      - name: openshift_node_dnsmasq_install_network_manager_hook
        from: 3.6.173.0.62 3.7.0-0.176.0
        words: The NetworkManager hook is considered a critical part of the DNS infrastructure.
    for: cluster
    at: $name
    when: [{since: $from}, {before: 3.11.0-0.20.0}, *supported-only, {not: $name}]
    message: "`$name` is false, which the installer refuses as unsupported"
    label: the nodes' DNS depends on this
    stops: $words
    stage: *at-once
    help: remove it, or set `openshift_enable_unsupported_configurations` to true

  - for: cluster
    at: openshift_master_console_port
    if-known: true
    when:
      - {since: 3.9.3 3.10.0-0.2.0}
      - openshift_master_console_port != openshift_master_api_port
      - (openshift_master_console_port ~ openshift_master_api_port) is not search(l_placeholder)
    message: the web console's port is not the API server's
    label: >-
      {{ 'a number and a string never match, and from 3.10 the default is a string'
      if openshift_master_console_port | string == openshift_master_api_port | string
      else 'the API server has ' ~ openshift_master_api_port }}
    stops: The OpenShift web console port must now match the API server port.
    stage: *at-once
    help: write `openshift_master_api_port` and `openshift_master_console_port` alike, or remove both

  - at: openshift_use_aci
    when: [{since: 3.10.136 3.11.103}, openshift_use_aci, {not: {set: aci_deployment_yaml_file}}]
    message: the ACI plug-in is on, with no deployment file
    label: this needs a file
    stops: The variable aci_deployment_yaml_file is not defined.
    stage: *at-init
    help: set `aci_deployment_yaml_file`

  - for: masters
    at: openshift_use_contrail
    when: [{since: 3.11.120}, openshift_use_contrail, openshift_use_crio_only]
    message: Contrail is on, with CRI-O as the only runtime
    label: this needs Docker
    stops: Contrail doesn't support CRI-O
    stage: *at-masters
    help: set `openshift_use_crio_only` to false

  - for: masters
    at: [calico_etcd_endpoints, calico_etcd_ca_cert_file, calico_etcd_cert_file, calico_etcd_key_file]
    when:
      - [{since: 3.6.97}, openshift_use_calico]
      - not: &calico-files [{set: calico_etcd_endpoints}, {set: calico_etcd_ca_cert_file}, {set: calico_etcd_cert_file}, {set: calico_etcd_key_file}]
    message: Calico's connection to etcd is only partly configured
    label: this needs three more variables with it
    stops: Must provide all or none for the following etcd params
    stage: *at-masters
    help: set all or none of `calico_etcd_endpoints`, `calico_etcd_ca_cert_file`, `calico_etcd_cert_file` and `calico_etcd_key_file`

  - for: masters
    at:
      [calico_etcd_initial_cluster, calico_etcd_generate_certs, calico_etcd_service_ip, calico_etcd_clients_port,
       calico_etcd_peers_port, calico_etcd_cert_dir, calico_etcd_mount]
    when:
      - [{since: 3.10.48 3.11.23}, openshift_use_calico]
      - any:
          - not: {any: *calico-files}
          - not:
              [{set: calico_etcd_initial_cluster}, {set: calico_etcd_generate_certs}, {set: calico_etcd_service_ip},
               {set: calico_etcd_clients_port}, {set: calico_etcd_peers_port}, {set: calico_etcd_cert_dir}, {set: calico_etcd_mount}]
    message: Calico's own etcd is described only in part
    label: this asks for an etcd of its own
    stops: Must provide all or none of the following etcd params
    stage: *at-masters
    help: >-
      after `calico_etcd_`, set each of initial_cluster, generate_certs, service_ip, clients_port, peers_port, cert_dir, mount,
      endpoints, ca_cert_file, cert_file and key_file

  # Cloud providers. Credentials are often kept out of the files, so their absence is only a warning.
  - &cloud
    for: cluster
    at: openshift_cloudprovider_kind
    when: [{since: 3.7.0-0.171.0}, {is: [openshift_cloudprovider_kind, [aws]]}, {not: {set: openshift_clusterid}}]
    message: the cloud provider is AWS, and `openshift_clusterid` is not set
    label: this needs more variables
    stops: Ensure that the openshift_clusterid is set and that all infrastructure has the required tags.
    stage: *at-once
    help: set `openshift_clusterid` to the value of the machines' `kubernetes.io/cluster/…` tag

  - <<: *cloud
    if-known: true
    when:
      - [{since: 3.9.0-0.43.0}, {is: [openshift_cloudprovider_kind, [gce]]}, "group_names | intersect(['masters', 'nodes'])"]
      - any: [openshift_gcp_project | d == '', openshift_gcp_prefix | d == '']
    message: the cloud provider is GCE, and its project or prefix is not set
    stops: Ensure correct variables are defined for gcp.
    stage: *at-hosts
    help: set `openshift_gcp_project` and `openshift_gcp_prefix`

  - <<: *cloud
    each:
      - kind: vsphere
        from: 3.9.0-0.36.0
        needs: username, password, host, datacenter, datastore
        words: When the vSphere cloud provider is configured you must define all of these variables
      - kind: azure
        from: 3.10.0-0.22.0
        needs: client_id, client_secret, tenant_id, subscription_id, resource_group, location
        words: Required variable(s) for azure provider not defined.
    severity: warning
    when:
      - [{since: $from}, {is: [openshift_cloudprovider_kind, [$kind]]}]
      - "'$needs'.split(', ') | map('regex_replace', '^', 'openshift_cloudprovider_$kind_') | reject('in', vars) | list"
    message: the cloud provider `$kind` lacks some of its variables
    stops: $words
    help: "unless the playbook gets them with -e, set each of these after `openshift_cloudprovider_$kind_`: $needs"

  - at: [openshift_cluster_autoscaler_deploy, openshift_cluster_autoscaler_install]
    severity: warning
    when:
      - {since: 3.11.0-0.6.0}
      - {any: [openshift_cluster_autoscaler_deploy, openshift_cluster_autoscaler_install]}
      - openshift_cluster_autoscaler_cloud_provider | d('aws') == 'aws'
      - >-
        '' in [openshift_cluster_autoscaler_aws_key | d(openshift_cloudprovider_aws_access_key) | d,
        openshift_cluster_autoscaler_aws_secret_key | d(openshift_cloudprovider_aws_secret_key) | d]
    message: the cluster autoscaler is on, with no AWS keys
    label: this needs both keys
    stops: openshift_cluster_autoscaler_aws_key is not set
    stage: {pick: [{if: openshift_cluster_autoscaler_deploy, use: *at-masters}, {use: *at-the-end}]}
    help: set `openshift_cluster_autoscaler_aws_key` and `openshift_cluster_autoscaler_aws_secret_key`, unless the playbook gets them with -e

  # Images and the container runtime
  - for: masters
    at: [oreg_url, openshift_deployment_type, deployment_type]
    severity: warning
    when:
      - [{since: 3.11.0-0.6.0}, *sanity-checks]
      - any: ["'registry.redhat.io' in oreg_url | d | string", [oreg_url | d(none) is none, *enterprise]]
      - oreg_auth_password | d(none) is none
    message: the images come from registry.redhat.io, and `oreg_auth_password` is not set
    label: this registry needs a login
    stops: oreg_auth_user and oreg_auth_password must be provided
    stage: *at-init
    help: set `oreg_auth_user` and `oreg_auth_password`, unless the playbook gets them with -e

  - for: cluster
    at: openshift_master_image_policy_allowed_registries_for_import
    when:
      - *json-checked
      - openshift_master_image_policy_allowed_registries_for_import is not none
      - not (openshift_master_image_policy_allowed_registries_for_import | to_json).startswith('[')
    message: the registries that are allowed for import are not a list
    label: Ansible does not read this as a list
    stops: expected list for openshift_master_image_policy_config
    stage: *at-init
    help: write a list with no quotes around it, such as ["docker.io", "*.example.com"]

  - for: cluster
    at: openshift_master_image_policy_config
    when:
      - *json-checked
      - openshift_master_image_policy_allowed_registries_for_import | d(none) is none
      - openshift_master_image_policy_config is mapping and openshift_master_image_policy_config.allowedRegistriesForImport | d
      - >-
        not (openshift_master_image_policy_config.allowedRegistriesForImport | to_json).startswith('[')
        or openshift_master_image_policy_config.allowedRegistriesForImport | selectattr('domainName', 'undefined') | list
    message: "`allowedRegistriesForImport` is not a list of mappings with a `domainName`"
    label: the installer cannot read the registries here
    stops: each item of allowedRegistriesForImport must be a dictionary with 'domainName' key
    stage: *at-init
    help: 'write it as [{"domainName": "docker.io"}]'

  - at: openshift_master_image_policy_config
    severity: warning
    when:
      - [*json-checked, {not: {invalid-json: openshift_master_image_policy_config}}]
      - openshift_master_image_policy_allowed_registries_for_import | d(none) is none
      - openshift_master_image_policy_config is string
    message: "`openshift_master_image_policy_config` is a string, which the installer refuses if Ansible runs on Python 2"
    label: Ansible reads this as a string
    stops: expected dictionary for openshift_master_image_policy_config
    stage: *at-init
    help: write it as a Python literal (True, not true) with no quotes around it

  # The installer means to test `oreg_url` too, and a missing comma keeps it from that.
  - each:
      [openshift_docker_insecure_registries, openshift_metrics_image_prefix, openshift_logging_image_prefix, openshift_service_catalog_image_prefix]
    for: cluster
    at: $each
    if-known: true
    when:
      - [*json-checked, {given: $each}]
      - l_allowed_registries is sequence and l_allowed_registries is not string and '[' not in l_allowed_registries | join
      - >-
        [$each] | flatten | map('string') | map('lower') | map('regex_replace', '^.*?://', '')
        | map('regex_replace', '^[^/]*@', '') | map('regex_replace', '[/:].*', '')
        | reject('match', '(' ~ l_allowed_registries | map('regex_replace', ':[^:]*$', '') | join('|')
        | replace('.', '[.]') | replace('*', '.*') | replace('?', '.') ~ ')$') | list
    message: "`$each` names a registry that the image policy does not allow"
    label: its host matches none of the allowed registries
    stops: registry hostnames of the following image prefixes are not whitelisted by image policy configuration
    stage: *at-init
    help: add the host to the registries that are allowed for import

  - for: masters
    at: [etcd_image, osm_etcd_image]
    if-known: true
    when: [{since: 3.11.86}, "'etcd' in group_names and ':' not in etcd_image | d(osm_etcd_image) | string"]
    message: the image of etcd has no tag
    label: this would pull the latest etcd
    stops: etcd image '…' doesn't contain explicit tag
    stage: *at-hosts
    help: add a tag after a colon, or remove it and name the registry in `oreg_url`

  - for: nodes
    at: docker_version
    if-known: true
    when:
      - [{since: "3.9"}, {not: openshift_use_crio_only}, {not: [{before: 3.10.0-0.40.0}, openshift_docker_use_system_container]}]
      - docker_version | string is match('[0-9]+([.][0-9]+)*$') and docker_version | string is version(l_docker, '<')
    message: "`docker_version` is older than {{ l_docker }}"
    label: Ansible reads this as {{ docker_version }}
    stops: Docker … requested, but >= … is required.
    stage: *at-runtime
    help: ask for {{ l_docker }} or later, or remove it

  - for: nodes
    at: openshift_docker_options
    when:
      - [{since: "3.9"}, {before: 3.10.0-0.40.0}]
      - [openshift_docker_use_system_container, {not: openshift_use_crio_only}, {given: openshift_docker_options}]
    message: Docker as a system container takes no `openshift_docker_options`
    label: only Docker's package reads this
    stops: Docker via System Container does not allow for the use of the openshift_docker_options variable.
    stage: *at-runtime
    help: remove it, or set `openshift_docker_use_system_container` to false

  # Certificates and sessions
  - for: masters
    at: openshift_master_ca_certificate
    if-known: true
    when: "'certfile' not in openshift_master_ca_certificate or 'keyfile' not in openshift_master_ca_certificate"
    message: "`openshift_master_ca_certificate` lacks `certfile` or `keyfile`"
    label: both are needed
    stops:
      pick:
        - if: &ca-checked-early [{since: 3.10.69 3.11.144}, *sanity-checks]
          use: "If defined, openshift_master_ca_certificate must include two parameters: certfile and keyfile."
        - use: Both 'certfile' and 'keyfile' keys must be supplied when configuring openshift_master_ca_certificate
    stage: {pick: [{if: *ca-checked-early, use: *at-init}, {use: *at-masters}]}
    help: 'write it as {"certfile": "/path/ca.crt", "keyfile": "/path/ca.key"}'

  - at: openshift_master_named_certificates
    if-known: true
    when:
      - [{since: 3.11.319}, not openshift_named_certificate_omit_cafile | d]
      - openshift_master_named_certificates is not string and openshift_master_named_certificates | select('mapping') | list
      - not openshift_master_named_certificates | selectattr('cafile', 'defined') | rejectattr('cafile', 'none') | list
    message: no named certificate has a `cafile`
    label: the cluster's own components would not trust the signer
    stops: The cafile is not configured in openshift_named_certificates.
    stage: *at-init
    help: add `cafile` to one of them, or set `openshift_named_certificate_omit_cafile` to true

  - at: openshift_hosted_registry_routetermination
    if-known: true
    when:
      - [{since: 3.7.0-0.129.0}, openshift_hosted_manage_registry, {not: openshift_docker_hosted_registry_insecure}]
      - {is: [openshift_hosted_registry_routetermination, [reencrypt]]}
      - "['certfile', 'keyfile', 'cafile'] | reject('in', openshift_hosted_registry_routecertificates | d({})) | list"
    message: the registry's route is to re-encrypt, and lacks a certificate, a key or a CA
    label: this needs three files
    stops: When 'openshift_hosted_registry_routetermination' is 'reencrypt', you must provide certificate files
    stage: *at-the-end
    help: give `openshift_hosted_registry_routecertificates` a `certfile`, a `keyfile` and a `cafile`

  # Before 3.10 the lists pass through a template, which makes a list of a string that spells one, and drops an empty one.
  - &sessions
    for: masters
    at: [openshift_master_session_auth_secrets, openshift_master_session_encryption_secrets]
    if-known: true
    when:
      - any:
          - - &sessions-checked [{since: 3.10.0-0.16.0}, *sanity-checks]
            - openshift_master_session_auth_secrets | d(none) is not none or openshift_master_session_encryption_secrets | d(none) is not none
          - - &sessions-in-facts [{since: "3.9"}, {before: "3.10"}]
            - *sessions-listed
      - not: *sessions-paired
    message: the session secrets are not two lists of one length
    label: this needs a partner for each secret
    stops: {pick: [{if: {since: "3.10"}, use: Expects … are equal length lists}, {use: Invalid facts detected}]}
    stage: {pick: [{if: {since: "3.10"}, use: *at-init}, {use: *at-masters}]}
    help: list as many in `openshift_master_session_auth_secrets` as in `openshift_master_session_encryption_secrets`, or remove both

  - <<: *sessions
    each:
      - {kind: auth, wrong: "select('lt', 32)", lengths: at least 32}
      - {kind: encryption, wrong: "reject('in', [16, 24, 32])", lengths: "16, 24 or 32"}
    at: openshift_master_session_$kind_secrets
    when:
      - {any: [*sessions-checked, *sessions-in-facts]}
      - *sessions-paired
      - openshift_master_session_$kind_secrets | map('string') | map('length') | $wrong | list
    message: a secret in `openshift_master_session_$kind_secrets` has the wrong length
    label: each needs $lengths characters
    stops: Invalid secret in …session_$kind_secrets.
    help: use secrets of $lengths characters, or remove both lists and let the installer make them

  # Identity providers. Their fields may be secrets, so no finding quotes one.
  - for: masters
    at: openshift_master_oauth_grant_method
    when: {not: {set: openshift_master_valid_grant_methods}}
    one-of: [auto, prompt, deny]
    stops: Invalid OAuth grant method
    stage: *at-masters

  - &provider
    for: masters
    at: openshift_master_identity_providers
    if-known: true
    when:
      - {not: *providers-listed}
      - {not: [*json-checked, {invalid-json: openshift_master_identity_providers}]}
      # Before that, a string that spells a list becomes one, and nothing at all stands for the default.
      - any: [{since: 3.10.0-0.6.0}, openshift_master_identity_providers and openshift_master_identity_providers is not string]
    message: "`openshift_master_identity_providers` is not a list of mappings"
    stops: "|failed expects to filter on a list of identity providers"
    stage: *at-masters
    help: "write it as [{'name': …, 'kind': …}] with no quotes around it; in an INI file, write True or 'true', since a bare true makes it all a string"

  - <<: *provider
    when:
      - *providers-listed
      - openshift_master_identity_providers | map('list') | reject('superset', ['name', 'kind']) | list
    message: an identity provider has no `name` or no `kind`
    stops: "|failed identity provider missing a name"
    help: give each a `name` of your choice and a `kind`, such as HTPasswdPasswordIdentityProvider

  - <<: *provider
    when:
      - *providers-listed
      - >-
        openshift_master_identity_providers | map(attribute='name') | select('defined') | union([]) | length
        < openshift_master_identity_providers | selectattr('name', 'defined') | list | length
    message: two identity providers have the same `name`
    stops: "|failed more than one provider configured with the same name"
    help: give each a name of its own

  - <<: *provider
    when:
      - *providers-listed
      - >-
        (openshift_master_identity_providers | selectattr('mapping_method', 'undefined') | map(attribute='mappingMethod') | list
        + openshift_master_identity_providers | map(attribute='mapping_method') | list)
        | select('defined') | reject('in', ['add', 'claim', 'generate', 'lookup', none]) | list
    message: an identity provider has a `mappingMethod` that the installer does not know
    stops: "|failed unknown mapping method for provider"
    help: use claim, lookup, generate or add

  # `or` has other spellings of what it `needs`, and `also` of what it `may` have.
  - <<: *provider
    each:
      - {kind: AllowAllPassword, needs: kind, may: login, or: "", also: ""}
      - {kind: DenyAllPassword, needs: kind, may: login, or: "", also: ""}
      - {kind: HTPasswdPassword, needs: kind, may: login, or: "", also: file filename fileName file_name}
      - {kind: LDAPPassword, needs: "kind, url, attributes", may: "login, insecure, ca, bindDN, bindPassword", or: "", also: bind_dn bind_password}
      - {kind: KeystonePassword, needs: "kind, url, domainName", may: "login, ca, certFile, keyFile", or: domain_name, also: cert_file key_file}
      - {kind: BasicAuthPassword, needs: "kind, url", may: "login, ca, certFile, keyFile", or: "", also: cert_file key_file}
      - kind: RequestHeader
        needs: kind, headers
        may: login, challengeURL, loginURL, clientCA, clientCommonNames, emailHeaders, nameHeaders, preferredUsernameHeaders
        or: ""
        also: challenge_url login_url client_ca client_common_names email_headers name_headers preferred_username_headers
      - kind: OpenID
        needs: kind, clientID, clientSecret, claims, urls
        may: login, ca, extraScopes, extraAuthorizeParameters
        or: client_id client_secret
        also: extra_scopes extra_authorize_parameters
      - {kind: Google, needs: "kind, clientID, clientSecret", may: "login, hostedDomain", or: client_id client_secret, also: hosted_domain}
      - {kind: GitHub, needs: "kind, clientID, clientSecret", may: "login, organizations, teams", or: client_id client_secret, also: ca hostname}
    when:
      - *providers-listed
      - any:
          - >-
            openshift_master_identity_providers | selectattr('kind', 'eq', '$kindIdentityProvider') | map('list')
            | reject('subset', 'name challenge mappingMethod mapping_method $needs $may $or $also'.replace(',', '').split()) | list
          - >-
            openshift_master_identity_providers | selectattr('kind', 'eq', '$kindIdentityProvider') | map('list')
            | map('intersect', '$needs $or'.replace(',', '').split()) | map('length') | select('lt', '$needs'.split() | length) | list
    message: the $kindIdentityProvider lacks a key that it needs, or has one that it does not take
    stops: "|failed provider $kindIdentityProvider …"
    help: it needs name, $needs; it may have challenge, mappingMethod, $may

  - <<: *provider
    when:
      - *providers-listed
      - any:
          - - {since: 3.10.0-0.31.0}
            - >-
              openshift_master_identity_providers | selectattr('kind', 'eq', 'HTPasswdPasswordIdentityProvider') | map('list')
              | flatten | intersect(['filename', 'fileName', 'file_name'])
          - - *htpasswd-checked
            - "'file' in openshift_master_identity_providers | selectattr('kind', 'eq', 'HTPasswdPasswordIdentityProvider') | map('list') | flatten"
    message: from 3.10 the htpasswd provider may not name its file
    label: the file is always /etc/origin/master/htpasswd
    stops:
      pick:
        - {if: *htpasswd-checked, use: openshift_master_identity_providers contains a provider of kind==HTPasswdPasswordIdentityProvider and … is set.}
        - {use: "|failed provider HTPasswdPasswordIdentityProvider contains unknown keys"}
    stage: {pick: [{if: *htpasswd-checked, use: *at-init}, {use: *at-masters}]}
    help: remove the provider's `filename` or `file`; `openshift_master_htpasswd_file` names a file of users to copy there

  - <<: *provider
    when:
      - [{before: 3.11.43}, *providers-listed]
      - openshift_master_identity_providers | selectattr('kind', 'eq', 'GitHubIdentityProvider') | map('list') | flatten | intersect(['ca', 'hostname'])
    message: the GitHubIdentityProvider takes `ca` and `hostname` only from 3.11.43
    stops: "|failed provider GitHubIdentityProvider contains unknown keys"
    help: remove them

  - <<: *provider
    when:
      - [{since: "3.7"}, *providers-listed]
      - >-
        openshift_master_identity_providers | selectattr('kind', 'in', ['GoogleIdentityProvider', 'GitHubIdentityProvider'])
        | map(attribute='challenge') | select('defined') | map('bool') | select | list
    message: a Google or GitHub identity provider has `challenge` on
    stops: "|failed provider … does not allow challenge authentication"
    help: set its `challenge` to false

  - <<: *provider
    each:
      - {kind: LDAPPassword, key: attributes, needs: ""}
      - {kind: OpenID, key: claims, needs: id}
    when:
      - *providers-listed
      - any:
          - >-
            openshift_master_identity_providers | selectattr('kind', 'eq', '$kindIdentityProvider') | map(attribute='$key')
            | select('defined') | reject('mapping') | list
          - >-
            openshift_master_identity_providers | selectattr('kind', 'eq', '$kindIdentityProvider') | map(attribute='$key')
            | select('mapping') | map('list') | reject('superset', '$needs'.split()) | list
          - >-
            openshift_master_identity_providers | selectattr('kind', 'eq', '$kindIdentityProvider') | map(attribute='$key')
            | select('mapping') | map('list') | reject('subset', ['id', 'email', 'name', 'preferredUsername', 'preferred_username']) | list
          - >-
            openshift_master_identity_providers | selectattr('kind', 'eq', '$kindIdentityProvider') | map(attribute='$key')
            | select('mapping') | map('dict2items') | flatten | map(attribute='value') | map('to_json') | map('first') | reject('eq', '[') | list
    message: the `$key` of the $kindIdentityProvider are not in the form that it needs
    stops: "|failed … $key for provider $kindIdentityProvider must be …"
    help: "write a mapping of lists, such as {'id': ['…']}; its keys may be id, email, name and preferredUsername"

  - <<: *provider
    each:
      - {kind: RequestHeader, key: headers, wrong: &no-list "map('to_json') | map('first') | reject('eq', '[')", form: a list}
      - {kind: OpenID, key: extraScopes, wrong: *no-list, form: a list}
      - {kind: OpenID, key: extraAuthorizeParameters, wrong: reject('mapping'), form: a mapping}
      - kind: OpenID
        key: urls
        wrong: map('list') | map('difference', ['userInfo', 'user_info']) | map('sort') | reject('eq', ['authorize', 'token'])
        form: a mapping of `authorize`, `token` and perhaps `userInfo`
    when:
      - *providers-listed
      - >-
        openshift_master_identity_providers | selectattr('kind', 'eq', '$kindIdentityProvider') | map(attribute='$key')
        | select('defined') | $wrong | list
    message: the `$key` of the $kindIdentityProvider are not in the form that it needs
    stops: "|failed $key for provider $kindIdentityProvider must be …"
    help: write $form

  # Metrics and logging
  - at: [openshift_metrics_cassandra_storage_type, openshift_metrics_storage_kind]
    when:
      - [{since: "3.7"}, *hawkular]
      # A kind that makes no volume has stopped the playbook already.
      - any:
          - {set: openshift_metrics_cassandra_storage_type}
          - {not: openshift_metrics_storage_create_pv}
          - {is: [openshift_metrics_storage_kind, [openstack, glusterfs, object]]}
          - [{since: "3.10"}, {is: [openshift_metrics_storage_kind, [hostpath, vsphere]]}]
    one-of: [emptydir, pv, dynamic, nfs]
    stops: "openshift_metrics_cassandra_storage_type (…) is invalid, must be one of: emptydir, pv, dynamic"
    stage: *at-the-end
    help: set `openshift_metrics_cassandra_storage_type`, which otherwise follows `openshift_metrics_storage_kind`

  - at: openshift_metrics_cassandra_pvc_name
    when: [{since: 3.11.142}, *hawkular, openshift_metrics_cassandra_replicas | d(1) | int > 1]
    message: several Cassandra replicas are given one claim
    label: this names a single claim
    stops: It is forbidden to use openshift_metrics_cassandra_pvc_name … if openshift_metrics_cassandra_replicas > 1
    stage: *at-the-end
    help: remove it, or set `openshift_metrics_cassandra_replicas` to 1

  - for: masters
    at: openshift_master_default_subdomain
    if-known: true
    when: [{before: 3.11.0-0.16.0}, openshift_hosted_metrics_deploy, openshift_master_default_subdomain == '']
    message: metrics are on, and `openshift_master_default_subdomain` is empty
    label: Hawkular's route needs this
    stops: openshift_master_default_subdomain must be set to deploy metrics
    stage: *at-masters
    help: set it to the domain of the routes, such as apps.example.com

  - each:
      - {flags: *logging, name: es, title: Elasticsearch, id: logging-es}
      - {flags: *logging-ops, name: es_ops, title: Elasticsearch Ops, id: logging-es-ops}
    workload: $id
    when: [{since: 3.11.0-0.6.0}, $flags, {not: {set: openshift_logging_$name_nodeselector}}]
    message: logging is on, and `openshift_logging_$name_nodeselector` is not set
    label: from 3.11 this needs a selector for $title
    stops: A node selector is required for $title pods
    stage: *at-the-end
    help: 'set `openshift_logging_$name_nodeselector`, for example to {"node-role.kubernetes.io/infra": "true"}'

  - each:
      - name: elasticsearch_deployment_type
        while: {since: 3.6.82}
        values: [data-master, data-client, master, client]
        words: Invalid deployment type
      - name: elasticsearch_kibana_index_mode
        while: {since: "3.7"}
        values: {pick: [{if: {since: 3.9.41 3.10.27 3.11.0-0.11.0}, use: [unique, shared_ops, shared_non_ops]}, {use: [unique, shared_ops]}]}
        words: The openshift_logging_elasticsearch_kibana_index_mode '…' only supports one of
      - name: fluentd_deployment_type
        while: {since: 3.6.82}
        values: [hosted, secure-aggregator, secure-host]
        words: Invalid deployment type
      - name: mux_client_mode
        while: {since: 3.6.173.0.6}
        values: [minimal, maximal]
        words: Invalid openshift_logging_mux_client_mode
      - name: eventrouter_sink
        while: [{since: 3.7.0-0.133.0}, openshift_logging_install_eventrouter]
        values: [stdout, glog]
        words: Invalid sink type
    at: openshift_logging_$name
    when: [*logging, $while]
    one-of: $values
    stops: $words
    stage: *at-the-end

  - each:
      - name: fluentd_app_host
        while: {since: "3.7"}
        words: Application logs destination is required
      - name: mux_app_host
        while: [{since: "3.7"}, openshift_logging_use_mux]
        words: Application logs destination is required
      - name: es_log_appenders
        while: {since: 3.6.173.0.6}
        words: The openshift_logging_es_log_appenders '…' has an unrecognized option
    at: openshift_logging_$name
    when: [*logging, $while, {not: {given: openshift_logging_$name}}]
    message: "`openshift_logging_$name` is empty"
    label: the logs would go nowhere
    stops: $words
    stage: *at-the-end
    help: remove it, to get the default

  - at: openshift_logging_elasticsearch_storage_type
    when: [{since: 3.11.130}, *logging, *hostmount, {not: {given: openshift_logging_elasticsearch_hostmount_path}}]
    message: Elasticsearch is to be stored on its hosts, with no path
    label: this needs a folder
    stops: openshift_logging_elasticsearch_hostmount_path has not been set
    stage: *at-the-end
    help: set `openshift_logging_elasticsearch_hostmount_path`

  - at: openshift_logging_kibana_session_timeout_seconds
    when: [{since: 3.11.37}, *logging, openshift_logging_kibana_session_timeout_seconds | int < 0]
    message: Kibana's session timeout is negative
    stops: Provided value for 'openshift_logging_kibana_session_timeout_seconds' is invalid.
    stage: *at-the-end
    help: give a number of seconds; the default is 604800

  - at: openshift_logging_es5_techpreview
    when: [{since: 3.9.0-0.39.0}, {before: 3.10.0-0.16.0}, *logging, openshift_logging_es5_techpreview, *enterprise]
    message: the preview of Elasticsearch 5 is for Origin only
    stops: Only 'origin' deployments are allowed with openshift_logging_es5_techpreview set to true
    stage: *at-the-end
    help: remove it

  # Other components
  - each:
      - {type: dockerhub, own: *origin, name: organization, words: To use the dockerhub registry}
      - {type: rhcc, own: *enterprise, name: url, words: To use the Red Hat Container Catalog registry}
    at: [ansible_service_broker_registry_$name, ansible_service_broker_registry_type]
    when:
      - [{since: 3.7.0-0.197.0}, *service-broker, {not: {given: ansible_service_broker_registry_$name}}]
      - any:
          - [{is: [ansible_service_broker_registry_type, [$type]]}, {any: [{set: openshift_deployment_type}, {set: deployment_type}]}, {not: $own}]
          - - {set: ansible_service_broker_registry_$name}
            - any: [{is: [ansible_service_broker_registry_type, [$type]]}, [{not: {set: ansible_service_broker_registry_type}}, $own]]
    message: the service broker's registry is of type `$type`, and has no $name
    label: that type needs one
    stops: $words, you must provide the ansible_service_broker_registry_$name
    stage: *at-the-end
    help: set `ansible_service_broker_registry_$name`

  - at: openshift_metering_hive_metastore_db_rds_instance_db_engine
    if-known: true
    when:
      - [{since: 3.11.0-0.12.0}, openshift_metering_install, openshift_metering_hive_metastore_db_use_rds]
      - openshift_metering_hive_metastore_db_rds_create | d(true) | bool
      - {not: {any: [{set: openshift_metering_hive_metastore_db_driver}, {set: openshift_metering_hive_metastore_db_deployment_type}]}}
      - openshift_metering_hive_metastore_db_rds_instance_db_engine | string | lower not in ['mysql', 'postgres']
    message: metering has no driver for this database engine
    stage: *at-the-end
    help: use MySQL or postgres

  - at: openshift_node_problem_detector_image_pull_policy
    when: [{since: 3.10.0-0.29.0}, openshift_node_problem_detector_install, openshift_node_problem_detector_state | d('present') == 'present']
    one-of: [Always, Never, IfNotPresent]
    stops: openshift_node_problem_detector_image_pull_policy must be one of Always, Never, IfNotPresent.
    stage: *at-the-end

  - each:
      - {name: app_template, values: [miq-template, miq-template-ext-db, cfme-template, cfme-template-ext-db]}
      - {name: storage_class, values: [nfs, nfs_external, preconfigured, cloudprovider]}
    at: openshift_management_$name
    workload: cfme
    when: *cfme
    one-of: $values
    stops: openshift_management_$name must be one of
    stage: *at-the-end

  # From 3.11.119 the installer never finds that the database is external.
  - at: openshift_management_app_template
    workload: cfme
    when:
      - [{since: 3.7.28 3.9.0-0.34.0}, {before: 3.11.119}, *cfme]
      - {is: [openshift_management_app_template, [miq-template-ext-db, cfme-template-ext-db]]}
      - >-
        ['DATABASE_USER', 'DATABASE_PASSWORD', 'DATABASE_IP', 'DATABASE_PORT', 'DATABASE_NAME']
        | reject('in', openshift_management_template_parameters | d({})) | list
    severity: warning
    message: CloudForms is to use an external database, which is described only in part
    label: this needs five parameters
    stops: You are using external database services but a required database parameter … was not found
    stage: *at-the-end
    help: give `openshift_management_template_parameters` DATABASE_USER, DATABASE_PASSWORD, DATABASE_IP, DATABASE_PORT and DATABASE_NAME

  # Storage
  - each:
      - {group: glusterfs, native: *native-gluster, id: glusterfs}
      - {group: glusterfs_registry, native: *native-registry-gluster, id: glusterfs-registry}
    group: $group
    workload: $id
    when: [$native, {not: {hosts: [$group, 3]}}]
    message: native GlusterFS needs three hosts in [$group]
    label: this group has fewer
    stops: There must be at least three GlusterFS nodes specified
    stage: *at-the-end
    help: add storage hosts to [$group] and to [nodes]

  - each:
      - {group: glusterfs, part: glusterfs, while: []}
      - {group: glusterfs_registry, part: glusterfs_registry, while: {not: {hosts: [glusterfs, 1]}}}
    group: $group
    if-known: true
    when:
      - [{since: 3.10.111 3.11.81}, {hosts: [$group, 1]}, $while, *enterprise]
      - any:
          - [openshift_storage_$part_is_native, "l_gluster_tags[0] in [':latest', '']"]
          - openshift_storage_$part_heketi_is_native | d(openshift_storage_$part_is_native) | bool and l_gluster_tags[1] in [':latest', '']
          - >-
            openshift_storage_$part_block_deploy | d(openshift_storage_glusterfs_block_deploy) | d(true) | bool
            and l_gluster_tags[2] in [':latest', '']
          - [{since: 3.11.135}, "l_gluster_tags | union([]) | length > 1"]
    message: the GlusterFS images of an enterprise install need one version for a tag
    label: their tags are missing, differ, or are `latest` as by default
    stops: A valid version tag must be specified for all GlusterFS container images.
    stage: *at-the-end
    help: >-
      end `openshift_storage_glusterfs_image`, `openshift_storage_glusterfs_heketi_image` and
      `openshift_storage_glusterfs_block_image` in the same tag, such as :v3.11

  - for: cluster
    at: openshift_hosted_registry_storage_glusterfs_ips
    when:
      - [{since: 3.6.173.0.114 3.7.12}, *supported-only, {group: glusterfs_registry}]
      - {is: [openshift_hosted_registry_storage_kind, [glusterfs]]}
      - openshift_hosted_registry_storage_glusterfs_ips != []
    message: the registry is given both a GlusterFS that exists and a new one
    label: this names one that exists, and [glusterfs_registry] asks for a new one
    stops: Configuring a value for openshift_hosted_registry_storage_glusterfs_ips and with a glusterfs_registry host group is not allowed.
    stage: *at-once
    help: remove this variable or that group

  - at: openshift_hosted_registry_storage_provider
    if-known: true
    when:
      - [{since: "3.9"}, *s3]
      - any: [openshift_hosted_registry_storage_s3_bucket | d(none) is none, openshift_hosted_registry_storage_s3_region | d(none) is none]
    message: the registry is to be stored on S3, with no bucket or no region
    label: this needs both
    stops: When using S3 storage, the following variables are required
    stage: *at-the-end
    help: set `openshift_hosted_registry_storage_s3_bucket` and `openshift_hosted_registry_storage_s3_region`

  - at: openshift_hosted_registry_storage_s3_cloudfront_baseurl
    severity: warning
    when:
      - *s3
      - >-
        none in [openshift_hosted_registry_storage_s3_cloudfront_keypairid | d(none),
        openshift_hosted_registry_storage_s3_cloudfront_privatekeyfile | d(none)]
    message: the registry is to use CloudFront, with no key pair
    label: this needs a key pair's id and its private key
    stops: When openshift_hosted_registry_storage_s3_cloudfront_baseurl is provided … are required
    stage: *at-the-end
    help: >-
      set `openshift_hosted_registry_storage_s3_cloudfront_keypairid` and
      `openshift_hosted_registry_storage_s3_cloudfront_privatekeyfile`, unless the playbook gets them with -e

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
    stage: *at-once
    help: set `openshift_master_dynamic_provisioning_enabled` to true, set `openshift_cloudprovider_kind`, or turn `dynamic_volumes_check` off

  - at: openshift_hosted_registry_storage_kind
    when:
      - {since: 3.7.12}
      - *supported-only
      - {not: {any: [{group: glusterfs}, {group: glusterfs_registry}, {set: openshift_hosted_registry_storage_glusterfs_ips}]}}
      - {is: [openshift_hosted_registry_storage_kind, [glusterfs]]}
    message: the registry is to be stored on GlusterFS, and the inventory has none
    label: there is no [glusterfs] or [glusterfs_registry] group
    stops: Configuring a value for openshift_hosted_registry_storage_kind=glusterfs without a any glusterfs option is not allowed.
    stage: *at-once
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
    stage: *at-init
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
    stage: *at-the-end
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
    stage: *at-the-end
    help: add a host to [nfs], or set `openshift_$each_storage_host`

  # The installer means to say that hostpath storage only supports ReadWriteOnce, and fails on its own message.
  - each: *volumes
    at: openshift_$each_storage_access_modes
    if-known: true
    when:
      - [{since: 3.10.0-0.68.0}, openshift_$each_storage_create_pv, {is: [openshift_$each_storage_kind, [hostpath]]}]
      - openshift_$each_storage_access_modes is not string and openshift_$each_storage_access_modes[0] != 'ReadWriteOnce'
    message: a hostpath volume can only be ReadWriteOnce
    label: this starts with another mode
    stops: "'list' object has no attribute 'join'"
    stage: *at-the-end
    help: write ['ReadWriteOnce']

  - at: openshift_logging_storage_kind
    if-known: true
    when:
      - [{since: 3.10.0-0.68.0}, openshift_logging_storage_create_pv, {not: {set: openshift_logging_storage_access_modes}}]
      - {is: [openshift_logging_storage_kind, [hostpath]]}
    message: the installer refuses its own default access mode for a hostpath volume of logging
    label: the default has one list too many around it
    stops: "'list' object has no attribute 'join'"
    stage: *at-the-end
    help: set `openshift_logging_storage_access_modes` to ['ReadWriteOnce']

  - at: openshift_management_install_management
    workload: cfme
    when:
      - *cfme
      - {is: [openshift_management_storage_class, [nfs]]}
      - {not: {any: [{hosts: [nfs, 1]}, {given: openshift_management_storage_nfs_local_hostname}]}}
    message: CloudForms is to be stored on NFS, with no NFS server
    label: its storage class is `nfs` by default
    stops: No NFS hosts detected or defined but storage class is set to 'nfs'.
    stage: *at-the-end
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
    stage: *at-the-end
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
    stage: *at-the-end
    help: set `openshift_cloudprovider_kind`, or choose another storage class

  # With facts
  - for: cluster
    at: ansible_memtotal_mb
    at-host: true
    when:
      - *health-checked
      - "'memory_availability' not in l_disabled_checks and '*' not in l_disabled_checks"
      - ansible_memtotal_mb | int + 1024 < l_memory_gb | float * 1024
    message: a host has too little memory for the installer's health check
    label: this has {{ ansible_memtotal_mb }} MiB, and needs {{ (l_memory_gb | float * 1024 - 1024) | int }} MiB
    stops: Available memory (… GiB) is too far below recommended value (… GiB)
    stage: *at-health
    help: >-
      give masters 16 GiB and other nodes 8, lower that with `openshift_check_min_host_memory_gb`,
      or add memory_availability to `openshift_disable_check`

  # Space may have been freed since the facts were gathered.
  - for: cluster
    at: ansible_mounts
    at-host: true
    severity: warning
    when:
      - [{since: 3.6.173.0.83 3.7.0-0.178.2}, *health-checked]
      - "'disk_availability' not in l_disabled_checks and '*' not in l_disabled_checks"
      - openshift_check_min_host_disk_gb | d(0) is not mapping
      - l_free_bytes | int < l_disk_gb | float * 1000000000
    message: a host has too little free space in /var for the installer's health check
    label: this has {{ l_free_bytes | int // 1000000 }} MB, and needs {{ (l_disk_gb | float * 1000) | int }} MB
    stops: Available disk space in "/var" (… GB) is below minimum recommended (… GB)
    stage: *at-health
    help: >-
      leave 40 GB free on masters, 20 on etcd hosts and 15 on other nodes, lower that with `openshift_check_min_host_disk_gb`,
      or add disk_availability to `openshift_disable_check`

  - for: cluster
    at: ansible_python
    at-host: true
    when: [{since: 3.9.0-0.11.0}, *sanity-checks, ansible_distribution == 'Fedora', ansible_python.version.major != 3]
    message: Ansible uses Python 2 on a Fedora host
    label: Fedora needs Python 3
    stops: openshift-ansible requires Python 3 for Fedora
    stage: *at-init
    help: set `ansible_python_interpreter` to /usr/bin/python3

  # Python 2 sorts the `el7` of a release's first kernel after any number.
  - for: cluster
    at: ansible_kernel
    at-host: true
    when:
      - {since: 3.9.101 3.10.172 3.11.146}
      - ansible_distribution == 'RedHat' and ansible_distribution_version in l_kernels
      - ansible_kernel is match('[0-9]+([.-][0-9]+)*[.][a-z]')
      - >-
        ansible_kernel | regex_replace('[.][a-z].*', '.99999') | replace('-', '.')
        is version(l_kernels[ansible_distribution_version] | replace('-', '.'), '<')
    message: a host's kernel is older than the installer allows
    label: RHEL {{ ansible_distribution_version }} needs {{ l_kernels[ansible_distribution_version] }} or later
    stops: The installed kernel version does not meet the required minimum for RHEL
    stage: *at-init
    help: update the kernel, and restart the host

  # Until its library is installed, Ansible gives SELinux a third status.
  - for: nodes
    at: ansible_selinux
    at-host: true
    if-known: true
    when:
      - [{since: "3.9"}, *enterprise, {not: openshift_use_crio}, ansible_selinux is mapping]
      - any:
          - [{before: 3.11.120}, ansible_selinux.status == 'disabled']
          - - [{since: 3.11.120}, *sanity-checks, "ansible_selinux.status in ['enabled', 'disabled']"]
            - ansible_selinux.mode | d != 'enforcing' or ansible_selinux.type | d != 'targeted'
    message: a node of an enterprise install is not protected by SELinux as the installer demands
    label: its mode is {{ ansible_selinux.mode | d('disabled', true) }}, and its policy is {{ ansible_selinux.type | d('none', true) }}
    stops:
      pick:
        - {if: {since: 3.11.120}, use: The openshift-enterprise deployment type requires SELinux is 'enforcing' with type 'targeted'}
        - {use: "SELinux is disabled, This deployment type requires that SELinux is enabled."}
    stage: {pick: [{if: {since: 3.11.120}, use: *at-init}, {use: *at-hosts}]}
    help: have SELinux enforce the `targeted` policy there

  - for: nodes
    at: openshift_ip
    if-known: true
    when:
      - [{since: 3.9.0-0.11.0}, {before: 3.10.147 3.11.116}]
      - ansible_all_ipv4_addresses is sequence
      - not skip_validate_hostnames | d and openshift_ip_check | d(true) | bool and openshift_ip not in ansible_all_ipv4_addresses
    message: "`openshift_ip` is not an address of its host"
    label: the host has {{ ansible_all_ipv4_addresses | join(', ') }}
    stops: The IP address … does not exist on …
    stage: *at-init
    help: use one of the host's own addresses, or set `openshift_ip_check` to false
