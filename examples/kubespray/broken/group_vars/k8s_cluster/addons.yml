ingress_nginx_enabled: true
ingress_nginx_nodeselector:
  ingress: "true"
