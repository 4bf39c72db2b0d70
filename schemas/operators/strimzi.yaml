format: 1
name: strimzi
title: Strimzi
repository: strimzi-kafka-operator
checked-against: [0.45.0, 1.2.0]

shared:
  # The API v1 came after ZooKeeper went, and v1beta2 is not in the newest.
  - &version {$if: {$not: {$equal: [$resource.apiVersion, kafka.strimzi.io/v1]}}, then: 0.45.0}
  - &pod
    affinity: $template.affinity
    tolerations: $template.tolerations
    topologySpreadConstraints: $template.topologySpreadConstraints
    priorityClassName: $template.priorityClassName
    schedulerName: $template.schedulerName
    containers: $containers
  - &claims
    $each: {$if: {$equal: [$storage.type, jbod]}, then: $storage.volumes, else: $storage}
    as: volume
    make:
      $if: {$equal: [$volume.type, persistent-claim]}
      then:
        name: {$if: {$equal: [$storage.type, jbod]}, then: "data-${volume.id}-${set}-#", else: "data-${set}-#"}
        at: $volume.type
        size: $volume.size
        class: $volume.class
        spec: {selector: {$if: $volume.selector, then: {matchLabels: $volume.selector}}}
  - &common
    app.kubernetes.io/name: $program
    app.kubernetes.io/instance: $cluster
    app.kubernetes.io/part-of: strimzi-${cluster}
    strimzi.io/component-type: $program
    strimzi.io/cluster: $cluster
    strimzi.io/kind: Kafka
    strimzi.io/name: ${cluster}-${program}
  - &overridden
    $if: {$any: [$storage.overrides, {$each: $storage.volumes, as: volume, make: $volume.overrides}]}
    then: {says: "`overrides` may give each pod's claim another class", at: $storage}
  - &rack
    $if: {$all: [$kafka.rack.topologyKey, {$not: {$equal: [$kafka.rack.type, environment-variable]}}]}
    then: {key: $kafka.rack.topologyKey, operator: Exists}

resources:
  - apis: [kafka.strimzi.io]
    kind: Kafka
    version: *version
    fields:
      spec.kafka|zookeeper|entityOperator|cruiseControl|kafkaExporter.template.pod.affinity|tolerations|topologySpreadConstraints|priorityClassName: any
      spec.kafka|zookeeper.replicas: number
      spec.kafka|zookeeper.storage.class|size: any
      spec.kafka|zookeeper.storage.volumes.*.class|size: any
    let:
      cluster: $name
      kafka: $spec.kafka
      pools: {$each: {$find: [KafkaNodePool, $namespace, null]}, as: pool, make: {$if: {$equal: ["$pool.metadata.labels[strimzi.io/cluster]", $name]}, then: true}}
      pooled: {$any: [{$since: 0.46.0}, $pools, {$equal: ["$resource.metadata.annotations[strimzi.io/node-pools]", enabled]}]}
      operators: [$spec.entityOperator.topicOperator, $spec.entityOperator.userOperator]
    workloads:
      $each:
        - $if: {$all: [{$not: $pooled}, $kafka.replicas]}
          then: {name: kafka, section: $kafka, is-set: true}
        - $if: {$all: [{$not: {$since: 0.46.0}}, $spec.zookeeper]}
          then: {name: zookeeper, section: $spec.zookeeper, is-set: true}
        - $if: $operators
          then: {name: entity-operator, section: $spec.entityOperator, containers: $operators}
        - $if: {$exists: $spec.cruiseControl}
          then: {name: cruise-control, section: $spec.cruiseControl}
        - $if: {$exists: $spec.kafkaExporter}
          then: {name: kafka-exporter, section: $spec.kafkaExporter}
      as: part
      make:
        $let:
          program: $part.name
          set: ${name}-${part.name}
          template: $part.section.template.pod
          storage: $part.section.storage
          containers: {$each: {$given: [$part.containers, $part.section]}, as: container, make: {resources: $container.resources}}
        in:
          kind: {$if: $part.is-set, then: StrimziPodSet, else: Deployment}
          name: $set
          at: $part.section
          replicas: {$if: $part.is-set, then: $part.section.replicas}
          labels: {$merge: [$template.metadata.labels, *common]}
          unverified: *overridden
          pod: *pod
          claims: *claims
          node-requirements: {$if: {$equal: [$part.name, kafka]}, then: *rack}

  - apis: [kafka.strimzi.io]
    kind: KafkaNodePool
    version: *version
    fields:
      spec.template.pod.affinity|tolerations|topologySpreadConstraints|priorityClassName: any
      spec.replicas: number
      spec.storage.class|size: any
      spec.storage.volumes.*.class|size: any
    let:
      cluster: $resource.metadata.labels[strimzi.io/cluster]
      found: {$if: $cluster, then: {$find: [Kafka, $namespace, $cluster]}}
      kafka: $found.0.spec.kafka
      program: kafka
      set: ${cluster}-${name}
      template: {$given: [$spec.template.pod, $kafka.template.pod]}
      storage: $spec.storage
      containers: [{resources: {$given: [$spec.resources, {$if: {$not: {$since: 1.0.0}}, then: $kafka.resources}]}}]
      is-broker: {$among: [broker, $spec.roles]}
      is-controller: {$among: [controller, $spec.roles]}
      alone:
        says: its label `strimzi.io/cluster` names no Kafka that is listed, and that may add to its placement
        at: $cluster
        help: add the Kafka, or mend the label
    workloads:
      - kind: StrimziPodSet
        name: $set
        replicas: $spec.replicas
        labels:
          $merge:
            - $template.metadata.labels
            - *common
            - strimzi.io/pool-name: $name
              strimzi.io/broker-role: ${is-broker}
              strimzi.io/controller-role: ${is-controller}
        pod: *pod
        claims: *claims
        node-requirements: {$if: $is-broker, then: *rack}
        unverified: {$if: {$not: {$any: [$found, {$exists: $spec.template.pod}]}}, then: $alone, else: *overridden}
        caveat: {$if: {$not: $found}, then: $alone}
        hints:
          $if: {$all: [{$exists: $spec.template.pod}, $kafka.template.pod]}
          then: {at: $spec.template.pod, says: this replaces the Kafka's pod template whole}
