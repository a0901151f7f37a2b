apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: own-registry}
spec:
  rules:
  - name: check
    match: {any: [{resources: {kinds: [Pod]}}]}
    validate:
      failureAction: Enforce
      pattern:
        spec:
          =(initContainers): [{image: "example.com/*"}]
          containers: [{image: "example.com/* & !*:latest"}]
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: memory-range}
spec:
  rules:
  - name: check
    match: {any: [{resources: {kinds: [Pod]}}]}
    validate:
      failureAction: Enforce
      pattern:
        spec:
          containers:
          - (name): "!proxy"
            resources: {limits: {memory: 64Mi-1Gi}}
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: no-host-path}
spec:
  rules:
  - name: check
    match: {any: [{resources: {kinds: [Pod]}}]}
    exclude: {any: [{resources: {selector: {matchLabels: {tier: "node-*"}}}}]}
    validate:
      failureAction: Enforce
      pattern:
        spec:
          =(volumes): [{X(hostPath): "null"}]
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: pull-secret}
spec:
  rules:
  - name: check
    match: {any: [{resources: {kinds: [Pod]}}]}
    validate:
      failureAction: Enforce
      pattern:
        spec:
          containers: [{<(image): "example.com/private/*"}]
          imagePullSecrets: [{name: registry}]
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: has-https}
spec:
  rules:
  - name: check
    match: {any: [{resources: {kinds: [Service]}}]}
    validate:
      failureAction: Enforce
      pattern:
        spec:
          ^(ports): [{port: 443}]
---
apiVersion: kyverno.io/v1
kind: Policy
metadata: {name: short-timeouts, namespace: dock}
spec:
  rules:
  - name: check
    match: {any: [{resources: {kinds: [Service]}}]}
    validate:
      failureAction: Enforce
      pattern:
        metadata:
          =(annotations): {=(example.com/*-timeout): "<=2m"}
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: non-root}
spec:
  rules:
  - name: check
    match: {any: [{resources: {kinds: [Pod]}}]}
    validate:
      failureAction: Enforce
      anyPattern:
      - spec: {securityContext: {runAsNonRoot: true}}
      - spec: {containers: [{securityContext: {runAsNonRoot: true}}]}
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: baseline}
spec:
  rules:
  - name: check
    match: {any: [{resources: {kinds: [Pod]}}]}
    validate:
      failureAction: Enforce
      podSecurity:
        level: baseline
        version: latest
        exclude:
        - controlName: Capabilities
          images: ["example.com/tunnel:*"]
          restrictedField: spec.containers[*].securityContext.capabilities.add
          values: [NET_ADMIN]
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: restricted}
spec:
  rules:
  - name: check
    match: {any: [{resources: {kinds: [Pod]}}]}
    validate:
      failureAction: Enforce
      podSecurity: {level: restricted, version: v1.30}
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: few-replicas}
spec:
  rules:
  - name: check
    match: {any: [{resources: {kinds: [Deployment]}}]}
    validate:
      failureAction: Enforce
      cel:
        variables: [{name: replicas, expression: object.spec.replicas}]
        expressions: [{expression: variables.replicas <= 5, message: at most five replicas}]
---
apiVersion: policies.kyverno.io/v1
kind: ValidatingPolicy
metadata: {name: has-team}
spec:
  validationActions: [Deny]
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [pods]}]
  validations:
  - {expression: "object.metadata.?labels.?team.hasValue()", message: name a team}
---
apiVersion: policies.kyverno.io/v1
kind: ValidatingPolicy
metadata: {name: tagged}
spec:
  validationActions: [Deny]
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [pods]}]
  variables: [{name: images, expression: "object.spec.containers.map(c, image(c.image))"}]
  validations:
  - {expression: "variables.images.all(i, i.tag() != 'latest')", message: pin each image}
---
apiVersion: policies.kyverno.io/v1
kind: NamespacedValidatingPolicy
metadata: {name: no-node-port, namespace: dock}
spec:
  validationActions: [Deny]
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [services]}]
  matchConditions: [{name: outside, expression: "!object.metadata.name.startsWith('edge-')"}]
  validations:
  - {expression: "object.spec.type != 'NodePort'", message: use a load balancer}
---
apiVersion: policies.kyverno.io/v1
kind: MutatingPolicy
metadata: {name: add-retention}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [configmaps]}]
  matchConditions: [{name: logs, expression: "object.metadata.name == 'logs'"}]
  mutations:
  - patchType: ApplyConfiguration
    applyConfiguration: {expression: 'Object{data: {"retention": "7d"}}'}
---
apiVersion: policies.kyverno.io/v1
kind: NamespacedMutatingPolicy
metadata: {name: add-short-retention, namespace: dock}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [configmaps]}]
  matchConditions: [{name: traces, expression: "object.metadata.name == 'traces'"}]
  mutations:
  - patchType: JSONPatch
    jsonPatch: {expression: '[JSONPatch{op: "add", path: "/data/retention", value: "1d"}]'}
---
apiVersion: policies.kyverno.io/v1
kind: ValidatingPolicy
metadata: {name: has-retention}
spec:
  validationActions: [Deny]
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [configmaps]}]
  validations:
  - {expression: "'retention' in object.data", message: say how long data is kept}
