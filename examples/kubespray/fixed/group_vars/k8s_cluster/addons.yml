ingress_nginx_enabled: true
ingress_nginx_nodeselector:
  ingress: "true"
ingress_nginx_tolerations:
  - {key: ingress, value: "true", effect: NoSchedule}
