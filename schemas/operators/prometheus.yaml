format: 1
name: prometheus
title: the Prometheus operator
repository: prometheus-operator
checked-against: [0.93.0]

shared:
  - &fields
    spec.nodeSelector|affinity|resources|storage: mapping
    spec.tolerations|topologySpreadConstraints|containers: list
    spec.priorityClassName: string
    spec.replicas|shards: number
    spec.storage.volumeClaimTemplate: mapping
  - &placement
    nodeSelector: $spec.nodeSelector
    tolerations: $spec.tolerations
    affinity: $spec.affinity
    schedulerName: $spec.schedulerName
    priorityClassName: $spec.priorityClassName
    hostNetwork: $spec.hostNetwork
    initContainers: $spec.initContainers
    volumes: $spec.volumes
  # On the host's network, the API server makes each container port a host port.
  - &ports [{$if: {$not: $spec.listenLocal}, then: {containerPort: {$at: [$spec.hostNetwork, $port]}}}]
  - &reloader {name: config-reloader, resources: {requests: {cpu: 10m, memory: 50Mi}}}
  # A request that the operator's flag sets must not outgrow a limit that the user sets.
  - &patched
    $merge:
      - $each: $own
        as: container
        make:
          $if: {$all: [{$equal: [$container.name, config-reloader]}, {$each: $spec.containers, as: patch, make: {$if: {$equal: [$patch.name, config-reloader]}, then: $patch.resources.limits}}]}
          then: {name: config-reloader}
          else: $container
      - $spec.containers
  - &claims
    $if: {$all: [$spec.storage.volumeClaimTemplate.spec, {$not: {$exists: $spec.storage.emptyDir}}, {$not: $spec.storage.ephemeral}]}
    then:
      name: {$first: [$spec.storage.volumeClaimTemplate.metadata.name, "${program}-${name}-db"]}
      at: $spec.storage.volumeClaimTemplate
      spec: $spec.storage.volumeClaimTemplate.spec
  - &volumes
    - $spec.volumes
    - {$if: {$all: [$spec.storage.ephemeral, {$not: {$exists: $spec.storage.emptyDir}}]}, then: {name: "${program}-${name}-db", ephemeral: $spec.storage.ephemeral}}

resources:
  - apis: [monitoring.coreos.com]
    kind: Prometheus
    fields: *fields
    let:
      program: prometheus
      port: 9090
      own:
        - {name: prometheus, ports: *ports, resources: $spec.resources}
        - *reloader
        - {$if: {$exists: $spec.thanos}, then: {name: thanos-sidecar, resources: $spec.thanos.resources}}
    workloads:
      $each: {$range: {$given: [$spec.shards, 1]}}
      as: shard
      make:
        kind: StatefulSet
        name: {$if: $shard, then: "prometheus-${name}-shard-${shard}", else: "prometheus-${name}"}
        at: {$if: $shard, then: $spec.shards}
        replicas: $spec.replicas
        labels:
          $merge:
            - $spec.podMetadata.labels
            - app.kubernetes.io/name: prometheus
              app.kubernetes.io/instance: $name
              app.kubernetes.io/managed-by: prometheus-operator
              prometheus: $name
              operator.prometheus.io/name: $name
              operator.prometheus.io/shard: ${shard}
        pod:
          <<: *placement
          containers: *patched
          volumes: *volumes
          topologySpreadConstraints:
            $each: $spec.topologySpreadConstraints
            as: rule
            make:
              $if: $rule.additionalLabelSelectors
              then:
                maxSkew: $rule.maxSkew
                minDomains: $rule.minDomains
                topologyKey: $rule.topologyKey
                whenUnsatisfiable: $rule.whenUnsatisfiable
                nodeAffinityPolicy: $rule.nodeAffinityPolicy
                nodeTaintsPolicy: $rule.nodeTaintsPolicy
                labelSelector:
                  $merge:
                    - $rule.labelSelector
                    - matchLabels:
                        operator.prometheus.io/name: $name
                        operator.prometheus.io/shard: {$if: {$equal: [$rule.additionalLabelSelectors, OnShard]}, then: "${shard}"}
              else: $rule
        claims: *claims
        caveat:
          $if: {$equal: [$spec.shardingStrategy.mode, Topology]}
          then: {says: sharding by zone adds to its selector, at: $spec.shardingStrategy.mode}

  - apis: [monitoring.coreos.com]
    kind: Alertmanager
    fields: *fields
    let:
      program: alertmanager
      port: 9093
      own:
        - {name: alertmanager, ports: *ports, resources: {$merge: [{requests: {memory: {$at: [$spec.resources.limits.memory, 200Mi]}}}, $spec.resources]}}
        - *reloader
    workloads:
      - kind: StatefulSet
        name: alertmanager-${name}
        replicas: $spec.replicas
        labels:
          $merge:
            - $spec.podMetadata.labels
            - app.kubernetes.io/name: alertmanager
              app.kubernetes.io/instance: $name
              app.kubernetes.io/managed-by: prometheus-operator
              alertmanager: $name
        pod: {<<: *placement, containers: *patched, volumes: *volumes, topologySpreadConstraints: $spec.topologySpreadConstraints}
        claims: *claims
