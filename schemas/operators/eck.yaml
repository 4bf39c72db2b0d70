format: 1
name: eck
title: ECK
repository: cloud-on-k8s
checked-against: [3.5.0]

resources:
  - apis: [elasticsearch.k8s.elastic.co]
    kind: Elasticsearch
    fields:
      spec.nodeSets: list
      spec.nodeSets.*.count: number
      spec.nodeSets.*.volumeClaimTemplates: list
      spec.nodeSets.*.zoneAwareness: {type: mapping, since: 3.4.0}
      spec.nodeSets.*.podTemplate.spec.nodeSelector|affinity|tolerations|topologySpreadConstraints|priorityClassName: any
    workloads:
      $each: $spec.nodeSets
      as: set
      make:
        $let:
          workload: ${name}-es-${set.name}
          labels: {elasticsearch.k8s.elastic.co/cluster-name: $name, elasticsearch.k8s.elastic.co/statefulset-name: $workload}
          roles: {$given: ["$set.config[node.roles]", $set.config.node.roles]}
          is-master: {$if: {$exists: $roles}, then: {$among: [master, $roles]}, else: {$given: ["$set.config[node.master]", true]}}
          is-data: {$if: {$exists: $roles}, then: {$among: [data, $roles]}, else: {$given: ["$set.config[node.data]", true]}}
          pod: $set.podTemplate.spec
          main: {$each: $pod.containers, as: container, make: {$if: {$equal: [$container.name, elasticsearch]}, then: $container.resources}}
          default: {$if: {$not: {$any: [{$exists: $main.0.requests}, {$exists: $main.0.limits}, $set.resources.requests.memory, $set.resources.limits.memory]}}, then: {requests: {memory: 2Gi}}}
          zone: {$if: {$exists: $set.zoneAwareness}, then: {$first: [$set.zoneAwareness.topologyKey, {$at: [$set.zoneAwareness, topology.kubernetes.io/zone]}]}}
          has-own-spread: {$among: [$zone, {$each: $pod.topologySpreadConstraints, as: rule, make: $rule.topologyKey}]}
        in:
          kind: StatefulSet
          name: $workload
          at: $set.name
          replicas: {$given: [$set.count, 0]}
          labels:
            $merge:
              - $set.podTemplate.metadata.labels
              - $labels
              - common.k8s.elastic.co/type: elasticsearch
                elasticsearch.k8s.elastic.co/node-master: ${is-master}
                elasticsearch.k8s.elastic.co/node-data: ${is-data}
          pod:
            $merge:
              - initContainers: [{name: elastic-internal-init-filesystem, resources: {requests: {cpu: 100m}}}]
              - $pod
              - containers: [{name: elasticsearch, resources: {$merge: [$default, $set.resources]}}]
                topologySpreadConstraints:
                  - $pod.topologySpreadConstraints
                  - $if: {$all: [$zone, {$not: $has-own-spread}]}
                    then: {maxSkew: 1, topologyKey: $zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: $labels}}
          node-requirements:
            $if: $zone
            then: {key: $zone, operator: {$if: $set.zoneAwareness.zones, then: In, else: Exists}, values: $set.zoneAwareness.zones}
          claims:
            - $each: $set.volumeClaimTemplates
              as: template
              make: {name: $template.metadata.name, at: $template.metadata.name, spec: $template.spec}
            - $if: {$not: {$any: [$set.volumeClaimTemplates, {$among: [elasticsearch-data, {$each: $pod.volumes, as: volume, make: $volume.name}]}]}}
              then: {name: elasticsearch-data, size: 1Gi}
          hints:
            $if: $default
            then: {with: insufficient-resources, at: $set.name, says: "with no resources on the container `elasticsearch`, each pod asks for 2Gi of memory"}
