format: 1
name: percona
title: the Percona XtraDB Cluster operator
checked-against: [1.19.0]
repository: percona-xtradb-cluster-operator
resources:
  - apis: [pxc.percona.com]
    kind: PerconaXtraDBCluster
    version: $spec.crVersion
    fields:
      spec.crVersion: string
      spec.pause: flag
      spec.initContainer.resources: mapping
      spec.unsafeFlags.pxcSize|proxySize: flag
      spec.haproxy|proxysql.enabled: flag
      spec.pxc|haproxy|proxysql.size: number
      spec.pxc|haproxy|proxysql.nodeSelector|resources: mapping
      spec.pxc|haproxy|proxysql.tolerations|topologySpreadConstraints: list
      spec.pxc|haproxy|proxysql.priorityClassName: string
      spec.pxc|haproxy|proxysql.affinity.antiAffinityTopologyKey: string
      spec.pxc|haproxy|proxysql.affinity.advanced: mapping
      spec.pxc|proxysql.volumeSpec.persistentVolumeClaim|emptyDir|hostPath: mapping
    let:
      host: kubernetes.io/hostname
      keys: [$host, topology.kubernetes.io/zone, topology.kubernetes.io/region,
             failure-domain.beta.kubernetes.io/zone, failure-domain.beta.kubernetes.io/region]
      init: {$given: [$spec.initContainer.resources, {$if: {$since: 1.14.0}, then: {requests: {cpu: 50m, memory: 50M}}}]}
      sections:
        - id: pxc
          claim: datadir
          flag: pxcSize
          safe: 3 or 5
          ok: {$among: [$spec.pxc.size, [3, 5]]}
        - $each: [{id: haproxy}, {id: proxysql, claim: proxydata}]
          as: proxy
          make:
            $if: $spec.${proxy.id}.enabled
            then: {id: $proxy.id, claim: $proxy.claim, flag: proxySize, safe: at least 2, ok: {$above: ["$spec.${proxy.id}.size", 1]}}
      # Ids of the running sections whose size the operator does not accept.
      unsafe:
        $each: $sections
        as: part
        make: {$if: {$not: {$any: [$part.ok, $spec.pause, "$spec.unsafeFlags.${part.flag}"]}}, then: $part.id}
    refusals:
      $each: $sections
      as: part
      make:
        $if: {$all: [{$since: 1.15.0}, {$among: [$part.id, $unsafe]}, {$exists: "$spec.${part.id}.size"}]}
        then:
          at: $spec.${part.id}.size
          says: ${part.id}.size must be ${part.safe}
          help: change the size, or set unsafeFlags.${part.flag} to true
    workloads:
      $each: $sections
      as: part
      make:
        $let:
          section: $spec.${part.id}
          key: $section.affinity.antiAffinityTopologyKey
          own:
            app.kubernetes.io/name: percona-xtradb-cluster
            app.kubernetes.io/instance: $name
            app.kubernetes.io/component: $part.id
        in:
          kind: StatefulSet
          name: ${name}-${part.id}
          at: $section.size
          replicas: {$if: $spec.pause, then: 0, else: $section.size}
          labels: $own
          pod:
            nodeSelector: $section.nodeSelector
            tolerations: $section.tolerations
            priorityClassName: $section.priorityClassName
            schedulerName: $section.schedulerName
            affinity: $section.affinity.advanced
            initContainers: [{name: init, resources: $init}]
            containers: [{name: $part.id, resources: $section.resources}, $section.sidecars]
            topologySpreadConstraints:
              $each: $section.topologySpreadConstraints
              as: rule
              make:
                $merge:
                  - {maxSkew: {$at: [$rule, 1]}, topologyKey: {$at: [$rule, $host]}, whenUnsatisfiable: ScheduleAnyway}
                  - $rule
                  - labelSelector: {$given: [$rule.labelSelector, {matchLabels: $own}]}
          apart:
            $if: {$not: {$any: [{$exists: $section.affinity.advanced}, {$equal: [$key, none]}]}}
            then:
              # An unknown key silently becomes the hostname.
              by: {$if: {$among: [$key, $keys]}, then: $key, else: {$at: [{$given: [$key, $section.size]}, $host]}}
              from: $own
          claims:
            $if: {$all: [$part.claim, {$exists: $section.volumeSpec.persistentVolumeClaim}]}
            then: {name: $part.claim, at: $section.volumeSpec.persistentVolumeClaim, spec: $section.volumeSpec.persistentVolumeClaim}
          unverified:
            $first:
              - $if: {$not: {$any: [$spec.pause, {$exists: $section.size}]}}
                then: {says: "${part.id}.size is not set"}
              - $if: {$all: [{$among: [$part.id, $unsafe]}, {$not: {$since: 1.15.0}}]}
                then: {at: $section.size, says: "before 1.15.0 the operator silently changes a size that is not ${part.safe}"}
              - $if: {$all: [$part.claim, {$exists: $section.volumeSpec.persistentVolumeClaim}, {$any: [{$exists: $section.volumeSpec.emptyDir}, {$exists: $section.volumeSpec.hostPath}]}]}
                then: {at: $section.volumeSpec, says: "volumeSpec has more than one kind of volume, and which wins is not known"}
          hints:
            with: too-few-nodes
            help: set `affinity.antiAffinityTopologyKey` to none; a size that is not ${part.safe} needs `unsafeFlags.${part.flag}`
