apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: baseline}
spec:
  rules:
  - name: check
    match: {any: [{resources: {kinds: [Pod]}}]}
    validate:
      failureAction: Enforce
      podSecurity: {level: baseline, version: latest}
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: own-registry}
spec:
  rules:
  - name: check
    match: {any: [{resources: {kinds: [Pod]}}]}
    validate:
      failureAction: Enforce
      message: use our registry
      pattern:
        spec:
          =(initContainers): [{image: "example.com/*"}]
          containers: [{image: "example.com/*"}]
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: no-runtime-socket}
spec:
  rules:
  - name: check
    match: {any: [{resources: {kinds: [Pod]}}]}
    validate:
      failureAction: Enforce
      message: leave the runtime's socket alone
      pattern:
        spec:
          =(volumes): [{=(hostPath): {path: "!*.sock"}}]
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: named}
spec:
  rules:
  - name: check
    match: {any: [{resources: {kinds: [Deployment, StatefulSet]}}]}
    validate:
      failureAction: Enforce
      message: name the application
      pattern:
        metadata: {labels: {app.kubernetes.io/name: "?*"}}
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: no-node-port}
spec:
  rules:
  - name: check
    match: {any: [{resources: {kinds: [Service]}}]}
    validate:
      failureAction: Enforce
      message: use a load balancer
      pattern:
        spec: {=(type): "!NodePort"}
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: no-wildcard-verbs}
spec:
  rules:
  - name: check
    match: {any: [{resources: {kinds: [Role, ClusterRole]}}]}
    validate:
      failureAction: Enforce
      message: list the verbs
      cel:
        expressions: [{expression: "object.rules.all(r, !('*' in r.verbs))"}]
---
apiVersion: policies.kyverno.io/v1
kind: ValidatingPolicy
metadata: {name: pinned}
spec:
  validationActions: [Deny]
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [pods]}]
  variables:
  - name: containers
    expression: object.spec.containers + object.spec.?initContainers.orValue([])
  validations:
  - expression: variables.containers.all(c, c.image.contains(':') && !c.image.endsWith(':latest'))
    message: pin each image
---
apiVersion: policies.kyverno.io/v1
kind: ValidatingPolicy
metadata: {name: no-plain-passwords}
spec:
  validationActions: [Deny]
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [pods]}]
  variables:
  - name: containers
    expression: object.spec.containers + object.spec.?initContainers.orValue([])
  validations:
  - expression: variables.containers.all(c, c.?env.orValue([]).all(e, !e.name.endsWith('PASSWORD') || !has(e.value)))
    message: keep passwords in Secrets
---
apiVersion: policies.kyverno.io/v1
kind: ValidatingPolicy
metadata: {name: own-hosts}
spec:
  validationActions: [Deny]
  matchConstraints:
    resourceRules: [{apiGroups: [networking.k8s.io], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [ingresses]}]
  validations:
  - expression: object.spec.rules.all(r, r.host.endsWith('.example.com'))
    message: use our domain
---
apiVersion: policies.kyverno.io/v1
kind: ValidatingPolicy
metadata: {name: no-admin}
spec:
  validationActions: [Deny]
  matchConstraints:
    resourceRules: [{apiGroups: [rbac.authorization.k8s.io], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [rolebindings]}]
  validations:
  - expression: object.roleRef.name != 'cluster-admin'
    message: bind a narrower role
