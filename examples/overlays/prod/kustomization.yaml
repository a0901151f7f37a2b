namespace: prod
resources: [../base]
images:
- {name: shop, newTag: "1.4"}
