format: 1
name: cloudnative-pg
title: CloudNativePG
repository: cloudnative-pg
checked-against: [1.30.0]

resources:
  - apis: [postgresql.cnpg.io]
    kind: Cluster
    fields:
      spec.instances: number
      spec.affinity.nodeSelector|nodeAffinity|additionalPodAffinity|additionalPodAntiAffinity: mapping
      spec.affinity.tolerations: list
      spec.affinity.enablePodAntiAffinity: flag
      spec.affinity.podAntiAffinityType|topologyKey: string
      spec.topologySpreadConstraints: list
      spec.priorityClassName: string
      spec.resources: mapping
      spec.storage|walStorage.storageClass|size|pvcTemplate: any
      spec.tablespaces.*.storage.storageClass|size|pvcTemplate: any
    let:
      affinity: $spec.affinity
      labels: {cnpg.io/cluster: $name, cnpg.io/podRole: instance}
    workloads:
      - name: $name
        replicas: $spec.instances
        first-ordinal: 1
        labels: {$merge: [$spec.inheritedMetadata.labels, $labels]}
        pod:
          nodeSelector: $affinity.nodeSelector
          tolerations: $affinity.tolerations
          affinity:
            nodeAffinity: $affinity.nodeAffinity
            podAffinity: $affinity.additionalPodAffinity
            podAntiAffinity: $affinity.additionalPodAntiAffinity
          topologySpreadConstraints: $spec.topologySpreadConstraints
          priorityClassName: $spec.priorityClassName
          schedulerName: $spec.schedulerName
          containers: [{name: postgres, resources: $spec.resources}]
        apart:
          $if: {$all: [{$given: [$affinity.enablePodAntiAffinity, true]}, {$equal: [$affinity.podAntiAffinityType, required]}]}
          then:
            by: {$first: [$affinity.topologyKey, {$at: [$affinity.podAntiAffinityType, kubernetes.io/hostname]}]}
            from: $labels
        hints:
          $if: {$equal: [$affinity.podAntiAffinityType, required]}
          then: {with: too-few-nodes, at: $affinity.podAntiAffinityType, says: instances must be apart, help: set `podAntiAffinityType` to preferred}
        claims:
          $each:
            - {suffix: "", storage: $spec.storage}
            - {suffix: -wal, storage: $spec.walStorage}
            - {$each: $spec.tablespaces, as: space, make: {suffix: "-tbs-${space.name}", storage: $space.storage}}
          as: volume
          make:
            $if: $volume.storage
            then:
              name: ${name}-#${volume.suffix}
              at: $volume.storage
              spec: $volume.storage.pvcTemplate
              size: {$first: [$volume.storage.size]}
              class: $volume.storage.storageClass
