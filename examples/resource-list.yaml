apiVersion: config.kubernetes.io/v1
kind: ResourceList
functionConfig: {render: {namespace: prod, images: [{name: shop, newTag: "2.0"}]}}
items:
- apiVersion: v1
  kind: Pod
  metadata: {name: shop} # comments and layout stay
  spec: {containers: [{name: shop, image: "shop:1.0"}]}
