# The kyverno program adds no defaults, so each field that a policy reads is written out.
apiVersion: v1
kind: Pod
metadata: {name: model, namespace: dock, labels: {team: cranes}}
spec:
  securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
  imagePullSecrets: [{name: registry}]
  containers:
  - name: main
    image: example.com/private/crane:1.0
    resources: {limits: {memory: 1024Mi}}
    securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL], add: [NET_BIND_SERVICE]}}
---
apiVersion: v1
kind: Pod
metadata: {name: careless, namespace: dock}
spec:
  containers:
  - {name: main, image: "example.com/private/crane:latest", resources: {limits: {memory: 2Gi}}}
  volumes: [{name: root, hostPath: {path: /}}]
---
apiVersion: v1
kind: Pod
metadata: {name: agent, namespace: dock, labels: {team: cranes, tier: node-logs}}
spec:
  containers:
  - {name: proxy, image: "example.com/agent:1.0", securityContext: {runAsNonRoot: true}}
  volumes: [{name: logs, hostPath: {path: /var/log}}]
---
apiVersion: v1
kind: Pod
metadata: {name: vendor, namespace: dock}
spec:
  containers: [{name: proxy, image: "example.org/scanner:3"}]
---
apiVersion: v1
kind: Pod
metadata: {name: tunnel, namespace: dock, labels: {team: cables}}
spec:
  containers:
  - {name: proxy, image: "example.com/tunnel:2", securityContext: {capabilities: {add: [NET_ADMIN, CHOWN]}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: tunnels, namespace: dock}
spec:
  replicas: 6
  selector: {matchLabels: {team: cables}}
  template:
    metadata: {labels: {team: cables}}
    spec:
      initContainers: [{name: keys, image: "example.org/keys:1"}]
      containers:
      - {name: proxy, image: "example.com/tunnel:2", securityContext: {capabilities: {add: [NET_ADMIN, SYS_TIME]}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: cranes, namespace: yard}
spec:
  replicas: 5
  selector: {matchLabels: {app: cranes}}
  template:
    metadata: {labels: {app: cranes}}
    spec:
      securityContext: {runAsNonRoot: true}
      containers: [{name: main, image: "example.com/crane:1.0", resources: {limits: {memory: 64Mi}}}]
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: sweep, namespace: yard}
spec:
  schedule: "@daily"
  jobTemplate:
    spec:
      template:
        metadata: {labels: {team: cranes}}
        spec:
          restartPolicy: Never
          hostPID: true
          containers: [{name: main, image: "example.com/broom:latest", resources: {limits: {memory: 32Mi}}}]
---
apiVersion: v1
kind: Service
metadata: {name: edge-web, namespace: dock, annotations: {example.com/read-timeout: 90s}}
spec: {type: NodePort, ports: [{name: http, port: 80}, {name: https, port: 443}]}
---
apiVersion: v1
kind: Service
metadata: {name: slow, namespace: dock, annotations: {example.com/read-timeout: 1h}}
spec: {type: NodePort, ports: [{port: 80}]}
---
apiVersion: v1
kind: Service
metadata: {name: elsewhere, namespace: yard, annotations: {example.com/read-timeout: 1h}}
spec: {type: ClusterIP, ports: [{port: 443}]}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: logs, namespace: dock}
data: {level: info}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: traces, namespace: dock}
data: {level: info}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: metrics, namespace: dock}
data: {level: info}
