namespace: staging
resources: [../base]
patches:
- path: replicas.yaml
