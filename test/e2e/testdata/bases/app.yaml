apiVersion: apps/v1
kind: Deployment
metadata: {name: APP, namespace: HOME}
spec:
  selector: {matchLabels: {app: APP}}
  template:
    metadata: {labels: {app: APP}}
    spec:
      serviceAccountName: APP
      initContainers: [{name: migrate, image: "shop:1.0"}]
      containers:
      - name: shop
        image: shop:1.0
        args: [--service=$(APP_SERVICE)]
        ports: [{containerPort: 443}]
        envFrom: [{configMapRef: {name: APP}}, {secretRef: {name: APP}}]
---
apiVersion: v1
kind: Service
metadata: {name: APP, namespace: HOME}
spec: {selector: {app: APP}, ports: [{port: 443}]}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: APP, namespace: HOME}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: APP, namespace: HOME}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: APP, namespace: HOME}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: APP}
subjects: [{kind: ServiceAccount, name: APP, namespace: HOME}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: APP}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
subjects: [{kind: ServiceAccount, name: APP, namespace: HOME}, {kind: ServiceAccount, name: auditor, namespace: audit}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: APP}
webhooks:
- name: APP.example.com
  admissionReviewVersions: [v1]
  sideEffects: None
  clientConfig: {service: {name: APP, namespace: HOME}}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1.APP.example.com}
spec:
  group: APP.example.com
  version: v1
  groupPriorityMinimum: 100
  versionPriority: 100
  service: {name: APP, namespace: HOME}
---
# Only replacements read this one.
apiVersion: v1
kind: Pod
metadata: {name: APP, namespace: HOME, annotations: {config.kubernetes.io/local-config: "true"}}
spec: {containers: [{name: shop, image: "shop:1.0"}]}
