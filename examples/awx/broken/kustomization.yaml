apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: awx
resources:
  - classes.yaml
  - volumes.yaml
  - claim.yaml
  - awx.yaml
