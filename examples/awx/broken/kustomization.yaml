apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: awx
resources:
  - github.com/ansible/awx-operator/config/default?ref=0.28.0
  - classes.yaml
  - volumes.yaml
  - claim.yaml
  - awx.yaml
