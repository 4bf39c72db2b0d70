format: 1
name: rabbitmq
title: the RabbitMQ cluster operator
repository: cluster-operator
checked-against: [2.22.3]

resources:
  - apis: [rabbitmq.com]
    kind: RabbitmqCluster
    fields:
      spec.replicas: number
      spec.affinity|resources: mapping
      spec.tolerations: list
      spec.persistence.storageClassName|storage: any
      spec.override.statefulSet.spec.template.spec.nodeSelector|affinity|tolerations|topologySpreadConstraints|priorityClassName: any
    let:
      override: $spec.override.statefulSet.spec
    workloads:
      - kind: StatefulSet
        name: ${name}-server
        replicas: {$given: [$override.replicas, $spec.replicas]}
        labels:
          $merge:
            - $override.template.metadata.labels
            - {app.kubernetes.io/name: $name, app.kubernetes.io/component: rabbitmq, app.kubernetes.io/part-of: rabbitmq}
        pod:
          $merge:
            - affinity: $spec.affinity
              tolerations: $spec.tolerations
              containers:
                - name: rabbitmq
                  resources: {$given: [$spec.resources, {requests: {cpu: 1000m, memory: 2Gi}, limits: {cpu: 2000m, memory: 2Gi}}]}
              initContainers: [{name: setup-container, resources: {requests: {cpu: 20m, memory: 64Mi}}}]
            - $override.template.spec
        claims:
          $if: $override.volumeClaimTemplates
          then:
            $each: $override.volumeClaimTemplates
            as: template
            make: {name: $template.metadata.name, at: $template.metadata.name, spec: $template.spec}
          else:
            $if: {$not: {$equal: [$spec.persistence.storage, 0]}}
            then:
              name: persistence
              at: $spec.persistence
              size: {$given: [$spec.persistence.storage, 10Gi]}
              class: $spec.persistence.storageClassName
