format: 1
name: couchbase
title: the Couchbase operator
repository: couchbase-operator
# The first API was read at commit 45d5d84, which has no tag.
checked-against: [2.0.0, 2.9.0]

shared:
  - &labels
    $merge:
      - $own-labels
      - {app: couchbase, couchbase_cluster: $name, couchbase_node_conf: $server.name}
      - {$if: {$since: 2.9.0}, then: {couchbase_server: "true"}}
      - {$if: {$among: [data, $server.services]}, then: {couchbase_service_data: enabled}}
      - {$if: {$among: [index, $server.services]}, then: {couchbase_service_index: enabled}}
      - {$if: {$among: [query, $server.services]}, then: {couchbase_service_query: enabled}}
      - {$if: {$among: [search, $server.services]}, then: {couchbase_service_search: enabled}}
      - {$if: {$among: [eventing, $server.services]}, then: {couchbase_service_eventing: enabled}}
      - {$if: {$among: [analytics, $server.services]}, then: {couchbase_service_analytics: enabled}}
  - &apart
    $if: $spec.antiAffinity
    then: {by: {$at: [$spec.antiAffinity, kubernetes.io/hostname]}, from: {couchbase_cluster: $name}}
  # One claim for each mount, unless the template is local: then its mounts share one, which a repeated name gives.
  - &claims
    $if: {$any: [$mounts.default, $mounts.logs]}
    then:
      $each:
        - {$each: [default, data, index, logs], as: mount, make: {name: $mount, template: "$mounts.${mount}"}}
        - {$each: {$range: {$count: $mounts.analytics}}, as: number, make: {name: "analytics-${number}", template: "$mounts.analytics.${number}"}}
      as: mount
      make:
        $each: $spec.volumeClaimTemplates
        as: template
        make:
          $if: {$all: [$mount.template, {$equal: [$template.metadata.name, $mount.template]}]}
          then:
            name:
              $if: {$all: [{$since: 2.5.0}, {$exists: "$template.metadata.annotations[storage.couchbase.com/local]"}]}
              then: ${name}-${server.name}-#-${mount.template}
              else: ${name}-${server.name}-#-${mount.name}
            at: $mount.template
            spec: $template.spec
            access-modes: [ReadWriteOnce]
  - &group
    name: ${name}-${server.name}
    at: $server.name
    replicas: {$given: [$server.size, 0]}
    labels: *labels
    apart: *apart
    claims: *claims
    hints: {$if: $spec.antiAffinity, then: {with: too-few-nodes, help: "set `antiAffinity` to false, if servers may share a node"}}
    turns: {label: $zone, values: {$first: [$server.serverGroups, $spec.serverGroups]}}
  - &ungrouped
    $if: {$all: [{$not: $spec.serverGroups}, {$each: $spec.servers, as: server, make: $server.serverGroups}]}
    then:
      $each: $spec.servers
      as: server
      make:
        $if: {$not: $server.serverGroups}
        then: {at: $server.name, says: "the class `${server.name}` has no server groups, though another has", help: give every class `serverGroups`}

resources:
  - apis: [couchbase.com/v1, couchbase.database.couchbase.com]
    kind: CouchbaseCluster
    version: "1.0"
    let:
      is-released: {$equal: [$resource.apiVersion, couchbase.com/v1]}
    fields:
      spec.antiAffinity: flag
      spec.servers|serverGroups|volumeClaimTemplates: list
      spec.servers.*.size: number
      spec.servers.*.serverGroups: list
      spec.servers.*.pod.nodeSelector|tolerations|resources|volumeMounts|labels: any
    refusals: *ungrouped
    workloads:
      $each: $spec.servers
      as: server
      make:
        $let:
          own-labels: $server.pod.labels
          mounts: $server.pod.volumeMounts
          # Released 1.x was not read, and the label changed about then. The nodes show which one is in use.
          zone:
            $if: {$among: [server-group.couchbase.com/zone, $nodes.label-keys]}
            then: server-group.couchbase.com/zone
            else: {$if: $is-released, then: failure-domain.beta.kubernetes.io/zone, else: server-group.couchbase.com/zone}
        in:
          <<: *group
          pod:
            nodeSelector: $server.pod.nodeSelector
            tolerations: $server.pod.tolerations
            containers: [{name: server, resources: $server.pod.resources}]
          unverified:
            $if: {$all: [$is-released, {$any: [$server.serverGroups, $spec.serverGroups]}, $nodes.count, {$not: {$among: [$zone, $nodes.label-keys]}}]}
            then: {says: "no node has the label `${zone}`, which this version is thought to group servers by", at: {$first: [$server.serverGroups, $spec.serverGroups]}}

  - apis: [couchbase.com]
    kind: CouchbaseCluster
    fields:
      spec.antiAffinity: flag
      spec.servers|serverGroups|volumeClaimTemplates: list
      spec.autoResourceAllocation: {type: mapping, since: 2.2.0}
      spec.backup.nodeSelector|tolerations: any
      spec.servers.*.size: number
      spec.servers.*.serverGroups: list
      spec.servers.*.resources|volumeMounts: mapping
      spec.servers.*.pod.spec.nodeSelector|tolerations|affinity|topologySpreadConstraints|priorityClassName: any
    let:
      zone: {$if: {$since: 2.3.0}, then: topology.kubernetes.io/zone, else: failure-domain.beta.kubernetes.io/zone}
      auto: $spec.autoResourceAllocation
      quotas: {data: 256Mi, index: 256Mi, search: 256Mi, eventing: 256Mi, analytics: 1Gi}
      reordering:
        $given:
          - $resource.metadata.annotations[cao.couchbase.com/shuffleServerGroups]
          - $resource.metadata.annotations[cao.couchbase.com/rescheduleDifferentServerGroup]
    refusals: *ungrouped
    workloads:
      - $each: $spec.servers
        as: server
        make:
          $let:
            own-labels: $server.pod.metadata.labels
            mounts: $server.volumeMounts
            quota: {$sum: {$each: $server.services, as: service, make: {$given: ["$spec.cluster.${service}ServiceMemoryQuota", "$quotas.${service}"]}}}
            overhead: {$given: [$auto.overheadMemory, {$percent: [{$given: [$auto.overheadPercent, 25]}, $quota]}]}
            automatic:
              $if: $auto.enabled
              then:
                requests:
                  cpu: {$given: [$auto.cpuRequests, {$at: [$auto.enabled, 2]}]}
                  memory: {$at: [$auto.enabled, {$sum: [$quota, $overhead]}]}
          in:
            <<: *group
            pod:
              nodeSelector: $server.pod.spec.nodeSelector
              tolerations: $server.pod.spec.tolerations
              affinity: $server.pod.spec.affinity
              topologySpreadConstraints: $server.pod.spec.topologySpreadConstraints
              priorityClassName: $server.pod.spec.priorityClassName
              schedulerName: $server.pod.spec.schedulerName
              containers: [{name: server, resources: {$merge: [$automatic, $server.resources]}}]
            unverified:
              $if: {$all: [$reordering, {$not: {$equal: [$reordering, "false"]}}, {$any: [$server.serverGroups, $spec.serverGroups]}]}
              then: {says: an annotation lets the operator choose among the server groups, at: $reordering}
      - $if: {$all: [$spec.backup.managed, {$find: [CouchbaseBackup, $namespace, null]}]}
        then:
          kind: Job
          name: ${name}-backup
          at: $spec.backup
          pod: {nodeSelector: $spec.backup.nodeSelector, tolerations: $spec.backup.tolerations}
          apart: *apart
