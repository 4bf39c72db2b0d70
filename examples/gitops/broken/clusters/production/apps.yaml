apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: search, namespace: flux-system}
spec:
  interval: 10m
  prune: true
  sourceRef: {kind: GitRepository, name: flux-system}
  path: ./examples/gitops/broken/apps/search
  targetNamespace: shop
  postBuild:
    substitute:
      disk: nvme
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: web, namespace: flux-system}
spec:
  interval: 10m
  prune: true
  sourceRef: {kind: GitRepository, name: flux-system}
  path: ./examples/gitops/broken/apps/web/production
  targetNamespace: shop
