format: 1
name: rook
title: Rook
repository: rook
checked-against: [1.20.6]

shared:
  # Tolerations add up; any other part of `own` replaces that of `all`.
  - &pod
    affinity:
      nodeAffinity: {$given: [$own.nodeAffinity, $all.nodeAffinity]}
      podAffinity: {$given: [$own.podAffinity, $all.podAffinity]}
      podAntiAffinity: {$given: [$own.podAntiAffinity, $all.podAntiAffinity]}
    topologySpreadConstraints: {$given: [$own.topologySpreadConstraints, $all.topologySpreadConstraints]}
    tolerations: [$own.tolerations, $all.tolerations]
    priorityClassName: {$first: ["$spec.priorityClassNames.${daemon}", $spec.priorityClassNames.all]}
    containers: [{name: $daemon, resources: "$spec.resources.${daemon}"}]
  - &mon-claim
    $if: $template
    then:
      name: rook-ceph-mon-#
      at: $template
      spec: {$merge: [{resources: {requests: {storage: {$given: [$template.spec.resources.limits.storage, 10Gi]}}}}, $template.spec]}
      access-modes: [ReadWriteOnce]

resources:
  - apis: [ceph.rook.io]
    kind: CephCluster
    fields:
      spec.mon|mgr.count: number
      spec.mon|mgr.allowMultiplePerNode: flag
      spec.placement.all|mon|mgr|osd|prepareosd|arbiter.nodeAffinity|podAffinity|podAntiAffinity|tolerations|topologySpreadConstraints: any
      spec.priorityClassNames|resources: mapping
      spec.storage.storageClassDeviceSets: list
    let:
      all: $spec.placement.all
      host-network: {$any: [$spec.network.hostNetwork, {$equal: [$spec.network.provider, host]}]}
      mons: {$if: $spec.mon.count, then: $spec.mon.count, else: 3}
      zones: {$first: [$spec.mon.stretchCluster.zones, $spec.mon.zones]}
      zone-label: {$first: [$spec.mon.stretchCluster.failureDomainLabel, $spec.mon.failureDomainLabel, topology.kubernetes.io/zone]}
      is-local: {$not: $spec.external.enable}
    refusals:
      $if: {$all: [$is-local, $host-network, $spec.mon.allowMultiplePerNode, {$above: [$mons, 1]}]}
      then: {at: $spec.mon.allowMultiplePerNode, says: mons on the host's network cannot share a node, help: set it to false}
    workloads:
      $if: $is-local
      then:
        - $let: {daemon: mon, own: $spec.placement.mon, template: $spec.mon.volumeClaimTemplate}
          in:
            name: rook-ceph-mon
            at: $spec.mon
            replicas: $mons
            labels: {app: rook-ceph-mon}
            pod: *pod
            apart:
              $if: {$any: [$host-network, {$not: $spec.mon.allowMultiplePerNode}]}
              then: {by: {$at: [$spec.mon.allowMultiplePerNode, kubernetes.io/hostname]}, from: {app: rook-ceph-mon}}
            hints: {with: too-few-nodes, at: $spec.mon.count, says: each mon needs a node of its own, help: "for a test cluster, set `mon.allowMultiplePerNode`"}
            claims: *mon-claim
            unverified: {$if: $zones, then: {says: "the operator shares mons among zones, each with its own placement", at: $zones}}
        - $let: {daemon: mgr, own: $spec.placement.mgr}
          in:
            name: rook-ceph-mgr
            at: $spec.mgr
            replicas: {$if: $spec.mgr.count, then: $spec.mgr.count}
            labels: {app: rook-ceph-mgr}
            pod: *pod
            apart:
              $if: {$not: $spec.mgr.allowMultiplePerNode}
              then:
                by: {$if: $zones, then: $zone-label, else: {$at: [$spec.mgr.allowMultiplePerNode, kubernetes.io/hostname]}}
                from: {app: rook-ceph-mgr}
        - $let:
            daemon: osd
            own: $spec.placement.osd
            disks: {$first: [{$if: $spec.storage.useAllNodes, then: $spec.storage.useAllNodes}, $spec.storage.nodes]}
            sets: $spec.storage.storageClassDeviceSets
          in:
            $if: {$any: [$disks, $sets]}
            then:
              name: rook-ceph-osd
              at: $spec.storage
              replicas: 0
              labels: {app: rook-ceph-osd}
              pod: *pod
              unverified:
                $if: $disks
                then: {says: there is an OSD for each disk that the operator finds, at: $disks}
                else: {says: how the operator places OSDs on claims was not read from its source, at: $sets}
