apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: shop
  namespace: flux-system
spec:
  interval: 10m
  prune: true
  sourceRef:
    kind: GitRepository
    name: flux-system
  path: ./examples/fleet/apps/shop
  targetNamespace: shop
  postBuild:
    substitute:
      REPLICAS: "1"
      PULL_POLICY: Always
