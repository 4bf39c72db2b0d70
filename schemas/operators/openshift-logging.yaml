format: 1
name: openshift-logging
title: OpenShift Logging
repository: cluster-logging-operator
checked-against: ["5.6"]

shared:
  - &proxy {name: proxy, resources: {$given: [$section.proxy.resources, {requests: {cpu: 100m, memory: 256Mi}}]}}
  - &collector
    kind: DaemonSet
    name: collector
    at: $section
    pod:
      nodeSelector: $section.nodeSelector
      tolerations:
        - $section.tolerations
        - {key: node-role.kubernetes.io/master, operator: Exists, effect: NoSchedule}
        - {key: node.kubernetes.io/disk-pressure, operator: Exists, effect: NoSchedule}
      affinity: $section.affinity
      containers: [{name: collector, resources: {$given: [$section.resources, $default]}}]

resources:
  - apis: [logging.openshift.io]
    kind: ClusterLogging
    fields:
      spec.logStore.elasticsearch.nodeSelector|tolerations|resources|nodeCount: any
      spec.logStore.elasticsearch.storage.storageClassName|size: any
      spec.visualization.kibana.nodeSelector|tolerations|resources|replicas: any
      spec.visualization|collection.nodeSelector|tolerations: any
      spec.collection.logs.fluentd.nodeSelector|tolerations|resources: any
    let:
      store: {$if: {$equal: [$spec.logStore.type, elasticsearch]}, then: $spec.logStore.elasticsearch}
    workloads:
      - $if: $store
        then:
          $let: {section: $store}
          in:
            name: elasticsearch
            at: $section
            replicas: {$given: [$section.nodeCount, 0]}
            first-ordinal: 1
            pod:
              nodeSelector: $section.nodeSelector
              tolerations: $section.tolerations
              containers: [{name: elasticsearch, resources: {$given: [$section.resources, {requests: {cpu: 1, memory: 16Gi}}]}}, *proxy]
            claims:
              $if: $section.storage.size
              then: {name: "elasticsearch-cdm-#", at: $section.storage, size: $section.storage.size, class: $section.storage.storageClassName}
      - $if: {$equal: [$spec.visualization.type, kibana]}
        then:
          $let: {section: $spec.visualization.kibana}
          in:
            kind: Deployment
            name: kibana
            at: $spec.visualization
            replicas: {$given: [$section.replicas, {$if: $store.nodeCount, then: 1, else: 0}]}
            pod:
              nodeSelector: {$first: [$section.nodeSelector, $spec.visualization.nodeSelector]}
              tolerations: {$first: [$section.tolerations, $spec.visualization.tolerations]}
              containers: [{name: kibana, resources: {$given: [$section.resources, {requests: {cpu: 100m, memory: 736Mi}}]}}, *proxy]
      - $if: {$exists: $spec.collection}
        then:
          $let:
            section: {$merge: [$spec.collection.logs.fluentd, $spec.collection]}
            is-vector: {$equal: [{$first: [$spec.collection.type, $spec.collection.logs.type]}, vector]}
            default: {$if: {$not: $is-vector}, then: {requests: {cpu: 100m, memory: 736Mi}}}
          in: *collector

  - apis: [observability.openshift.io]
    kind: ClusterLogForwarder
    version: "6.0"
    fields:
      spec.collector.nodeSelector|tolerations|resources|affinity: any
    let: {section: $spec.collector, default: null}
    workloads:
      - <<: *collector
        name: $name
