namespace: nodefit
name: preflight
version: 0.1.0
description: Stops a play before the install if a pod would have no node
readme: README.md
authors:
  - The nodefit project
license:
  - Apache-2.0
tags:
  - kubernetes
  - openshift
  - kubespray
