apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: shop
spec:
  secretName: shop-tls
  issuerRef: {kind: ClusterIssuer, name: public}
  dnsNames: [shop.example.com]
  duration: 90d # a mistake on purpose
