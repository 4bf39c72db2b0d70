# Where cluster.yml of Kubespray 2.12 to 2.31 stops. Read from the last tag of each release.
# This goes on from profile.yaml, and may use its anchors. The format is in docs/installer-profiles.md.

shared-by-assertions:
  - &asserting not ignore_assert_errors

defaults:
  ignore_assert_errors: false

# Variables that the installer reads and nodefit does not, whose names would otherwise pass for slips.
lookalikes: [dns_cores_per_replica]

assertions:
  - group: kube_control_plane
    when: [*asserting, {not: {hosts: [kube_control_plane, 1]}}]
    message: the control plane has no host
    label: this group is empty
    stops: Stop if kube_control_plane group is empty
    help: list one, three or five hosts in [kube_control_plane]

  - group: etcd
    when: [*asserting, {hosts: [etcd, 1]}, groups.etcd | length is even]
    message: "[etcd] has an even number of hosts, which the installer refuses"
    label: etcd needs a majority
    stops: Stop if even number of etcd hosts
    help: list one, three or five hosts in [etcd]

  - group: kube_control_plane
    when: [{since: "2.28"}, *asserting, {not: {group: etcd}}, groups.kube_control_plane | length is even]
    message: the control plane has an even number of hosts, which the installer refuses where there is no [etcd]
    label: etcd runs on these, and needs a majority
    stops: Stop if even number of etcd hosts
    help: list one, three or five hosts in [etcd]
