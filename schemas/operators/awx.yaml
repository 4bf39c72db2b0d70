format: 1
name: awx
title: the AWX operator
repository: awx-operator
checked-against: [0.28.0, 2.19.1]

shared:
  - &usual {requests: {cpu: 100m, memory: 128Mi}}
  - &small {requests: {cpu: 10m, memory: 64Mi}}
  - &redis {name: redis, resources: {$given: [$spec.redis_resource_requirements, {requests: {cpu: 50m, memory: 64Mi}}]}}
  - &web {name: web, resources: {$given: [$spec.web_resource_requirements, *usual]}}
  - &task {name: task, resources: {$given: [$spec.task_resource_requirements, *usual]}}
  - &ee {name: ee, resources: {$given: [$spec.ee_resource_requirements, {requests: {cpu: 100m, memory: 64Mi}}]}}
  - &rsyslog {name: rsyslog, resources: {$given: [$spec.rsyslog_resource_requirements, *usual]}}
  - &init {name: init, resources: {$given: [$spec.init_container_resource_requirements, *usual]}}

resources:
  - apis: [awx.ansible.com]
    kind: AWX
    version: $resource.metadata.labels[app.kubernetes.io/operator-version]
    fields:
      spec.node_selector|tolerations|postgres_tolerations: yaml
      spec.postgres_selector: {type: yaml, since: 0.9.0}
      spec.topology_spread_constraints: {type: yaml, since: 0.16.0}
      spec.control_plane_priority_class|postgres_priority_class: {type: string, since: 0.20.1}
      spec.affinity: {type: mapping, since: 1.1.3}
      spec.web_node_selector|task_node_selector|web_tolerations|task_tolerations: {type: yaml, since: 2.0.0}
      spec.web_topology_spread_constraints|task_topology_spread_constraints: {type: yaml, since: 2.0.0}
      spec.web_affinity|task_affinity|rsyslog_resource_requirements: {type: mapping, since: 2.0.0}
      spec.web_replicas|task_replicas: {type: number, since: 2.0.0}
      spec.init_container_resource_requirements: {type: mapping, since: 2.3.0}
      spec.postgres_data_volume_init: {type: flag, since: 2.15.0}
      spec.web_manage_replicas|task_manage_replicas: {type: flag, since: 2.18.0}
      spec.replicas: number
      spec.web_resource_requirements|task_resource_requirements|ee_resource_requirements|redis_resource_requirements: mapping
      spec.postgres_resource_requirements|postgres_init_container_resource_requirements|postgres_storage_requirements: mapping
      spec.postgres_storage_class|projects_storage_class|metrics_utility_pvc_claim_storage_class: string
      spec.projects_existing_claim|projects_storage_access_mode|projects_storage_size|postgres_configuration_secret: string
      spec.projects_persistence: flag
    let:
      type: {$first: [$spec.deployment_type, awx]}
      labels:
        app.kubernetes.io/component: $type
        app.kubernetes.io/part-of: $name
        app.kubernetes.io/managed-by: ${type}-operator
      postgres: {$if: {$since: 2.13.0}, then: postgres-15, else: {$if: {$since: 0.26.0}, then: postgres-13, else: postgres}}
      secret: {$first: [$spec.postgres_configuration_secret]}
      managed: {$secret-is: [{$given: [$secret, "${name}-postgres-configuration"]}, type, managed]}
      metrics: {$first: [$spec.metrics_utility_pvc_claim, "${type}-metrics-utility"]}
      projects:
        $if: $spec.projects_persistence
        then: [{name: projects, persistentVolumeClaim: {claimName: {$first: [$spec.projects_existing_claim, "${name}-projects-claim"]}}}]
    claims:
      - $if: {$all: [$spec.projects_persistence, {$not: $spec.projects_existing_claim}]}
        then:
          name: ${name}-projects-claim
          at: $spec.projects_persistence
          access-modes: [{$first: [$spec.projects_storage_access_mode, ReadWriteMany]}]
          size: {$first: [$spec.projects_storage_size, 8Gi]}
          class: $spec.projects_storage_class
      - $if: $spec.metrics_utility_enabled
        then:
          name: $metrics
          at: $spec.metrics_utility_enabled
          size: {$first: [$spec.metrics_utility_pvc_claim_size, 5Gi]}
          class: $spec.metrics_utility_pvc_claim_storage_class
    workloads:
      - $if: {$given: [$managed, true]}
        then:
          kind: StatefulSet
          name: ${name}-${postgres}
          labels:
            $merge:
              - $labels
              - app.kubernetes.io/name: $postgres
                app.kubernetes.io/component: database
                app.kubernetes.io/instance: ${postgres}-${name}
          pod:
            nodeSelector: $spec.postgres_selector
            tolerations: $spec.postgres_tolerations
            priorityClassName: $spec.postgres_priority_class
            containers: [{name: postgres, resources: {$given: [$spec.postgres_resource_requirements, *small]}}]
            initContainers:
              - $if: $spec.postgres_data_volume_init
                then:
                  name: init
                  resources: {$given: [$spec.postgres_init_container_resource_requirements, $spec.postgres_resource_requirements, *small]}
          claims:
            - name: $postgres
              at: {$given: [$spec.postgres_storage_class, $spec.postgres_storage_requirements]}
              size: {$first: [$spec.postgres_storage_requirements.requests.storage, 8Gi]}
              class: $spec.postgres_storage_class
          unverified:
            $if: {$all: [$secret, {$not: {$exists: $managed}}]}
            then:
              says: only the Secret `${secret}` tells whether the operator runs the database
              at: $secret
              help: add that Secret; only its key `type` is read
          hints:
            - $if: {$not: {$exists: $spec.postgres_storage_class}}
              then: {with: unbound-claim, help: name the database's class in `postgres_storage_class`}
            - $if: {$all: [$spec.tolerations, {$not: $spec.postgres_tolerations}]}
              then: {with: untolerated-taint, at: $spec.tolerations, says: the database does not get these, help: give the database its own in `postgres_tolerations`}
            - $if: {$all: [$spec.node_selector, {$not: $spec.postgres_selector}]}
              then: {with: no-matching-node, at: $spec.node_selector, says: the database does not get this; it has `postgres_selector`}

      - $if: {$not: {$since: 2.0.0}}
        then:
          kind: Deployment
          name: $name
          replicas: $spec.replicas
          labels: {$merge: [$labels, {app.kubernetes.io/name: $name}]}
          pod:
            nodeSelector: $spec.node_selector
            tolerations: $spec.tolerations
            topologySpreadConstraints: $spec.topology_spread_constraints
            affinity: $spec.affinity
            priorityClassName: $spec.control_plane_priority_class
            containers: [*redis, *web, *task, *ee]
            volumes: $projects
        else:
          $each: [web, task]
          as: part
          make:
            kind: Deployment
            name: ${name}-${part}
            replicas: {$if: {$given: ["$spec.${part}_manage_replicas", true]}, then: {$given: ["$spec.${part}_replicas", $spec.replicas]}}
            labels: {$merge: [$labels, {app.kubernetes.io/name: "${name}-${part}"}]}
            pod:
              nodeSelector: {$first: ["$spec.${part}_node_selector", $spec.node_selector]}
              tolerations: {$first: ["$spec.${part}_tolerations", $spec.tolerations]}
              topologySpreadConstraints: {$first: ["$spec.${part}_topology_spread_constraints", $spec.topology_spread_constraints]}
              affinity: {$first: ["$spec.${part}_affinity", $spec.affinity]}
              priorityClassName: $spec.control_plane_priority_class
              containers: [*redis, {$if: {$equal: [$part, web]}, then: *web, else: [*task, *ee]}, *rsyslog]
              initContainers: [{$if: {$any: [{$equal: [$part, task]}, $spec.projects_persistence, $spec.bundle_cacert_secret]}, then: *init}]
              volumes: $projects
            hints:
              - $each: [tolerations, node_selector, affinity]
                as: field
                make:
                  $if: {$all: ["$spec.${field}", "$spec.${part}_${field}"]}
                  then:
                    with: {$if: {$equal: [$field, tolerations]}, then: untolerated-taint, else: no-matching-node}
                    at: $spec.${field}
                    says: "`${part}_${field}` replaces this whole"
              - with: insufficient-resources
                help: the web and task pods add up the requests of every `*_resource_requirements`; lower those of either

      - $if: $spec.metrics_utility_enabled
        then:
          kind: CronJob
          name: ${name}-metrics-utility-gather
          at: $spec.metrics_utility_enabled
          pod:
            containers: [{name: gather, resources: {requests: {cpu: 100m, memory: 100Mi}}}]
            volumes: [{name: metrics, persistentVolumeClaim: {claimName: $metrics}}]

  - apis: [awx.ansible.com]
    kind: AWXMeshIngress
    fields:
      spec.node_selector|tolerations|topology_spread_constraints: yaml
      spec.affinity: mapping
    workloads:
      - kind: Deployment
        name: $name
        labels: {app.kubernetes.io/name: $name}
        pod:
          nodeSelector: $spec.node_selector
          tolerations: $spec.tolerations
          topologySpreadConstraints: $spec.topology_spread_constraints
          affinity: $spec.affinity
