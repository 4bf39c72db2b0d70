schema: armada/Manifest/v1
metadata: {schema: metadata/Document/v1, name: cloud}
data:
  release_prefix: osh
  chart_groups: [everything]
---
schema: armada/ChartGroup/v1
metadata: {schema: metadata/Document/v1, name: everything}
data:
  chart_group: [openstack-mariadb, openstack-garbd, openstack-keystone, openstack-heat, openstack-libvirt]
---
schema: armada/Chart/v1
metadata: {schema: metadata/Document/v1, name: openstack-mariadb}
data:
  chart_name: mariadb
  namespace: openstack
  values:
    labels:
      server:
        node_selector_key: openstack-control-plane
        node_selector_value: enabled
    pod:
      replicas: {server: 3}
      affinity:
        anti:
          type: {default: requiredDuringSchedulingIgnoredDuringExecution}
---
schema: armada/Chart/v1
metadata: {schema: metadata/Document/v1, name: openstack-garbd}
data:
  chart_name: garbd
  namespace: openstack
  values:
    labels:
      server:
        node_selector_key: openstack-compute-node
        node_selector_value: enabled
---
schema: armada/Chart/v1
metadata: {schema: metadata/Document/v1, name: openstack-keystone}
data:
  chart_name: keystone
  namespace: openstack
  values:
    labels:
      api:
        node_selector_key: openstack-control-plane
        node_selector_value: enabled
    pod:
      replicas: {api: 2}
      affinity:
        anti:
          type: {default: requiredDuringSchedulingIgnoredDuringExecution}
---
schema: armada/Chart/v1
metadata: {schema: metadata/Document/v1, name: openstack-heat}
data:
  chart_name: heat
  namespace: openstack
  values:
    labels:
      api:
        node_selector_key: openstack-control-plane
        node_selector_value: enabled
      engine:
        node_selector_key: openstack-control-plane
        node_selector_value: enabled
    pod:
      replicas: {api: 2, engine: 2}
      affinity:
        anti:
          type: {default: requiredDuringSchedulingIgnoredDuringExecution}
---
schema: armada/Chart/v1
metadata: {schema: metadata/Document/v1, name: openstack-libvirt}
data:
  chart_name: libvirt
  namespace: openstack
  values:
    labels:
      agent:
        libvirt:
          node_selector_key: openstack-compute-node
          node_selector_value: enabled
