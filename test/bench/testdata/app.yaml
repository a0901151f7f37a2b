# One service of ten objects. Each copy has its own number in place of 0000.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: depot-0000
  labels:
    app.kubernetes.io/name: depot-0000
    app.kubernetes.io/part-of: harbour
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: depot-0000
  template:
    metadata:
      labels:
        app.kubernetes.io/name: depot-0000
    spec:
      serviceAccountName: depot-0000
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
      - name: depot
        image: example.com/harbour/depot:1.4.2
        args: [serve, --config=/etc/depot/depot.toml]
        ports:
        - name: http
          containerPort: 8080
        env:
        - name: POD_NAME
          valueFrom:
            fieldRef:
              fieldPath: metadata.name
        - name: DATABASE_URL
          valueFrom:
            secretKeyRef:
              name: depot-0000
              key: url
        readinessProbe:
          httpGet:
            path: /ready
            port: http
          periodSeconds: 5
        resources:
          requests:
            cpu: 250m
            memory: 256Mi
          limits:
            memory: 512Mi
        volumeMounts:
        - name: config
          mountPath: /etc/depot
      - name: metrics
        image: example.com/harbour/exporter:0.9.0
        ports:
        - name: metrics
          containerPort: 9100
        resources:
          requests:
            cpu: 10m
      volumes:
      - name: config
        configMap:
          name: depot-0000
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: depot-0000-stocktake
spec:
  schedule: 30 2 * * *
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 2
      template:
        spec:
          restartPolicy: Never
          containers:
          - name: stocktake
            image: example.com/harbour/depot:1.4.2
            args: [stocktake]
            envFrom:
            - secretRef:
                name: depot-0000
---
apiVersion: v1
kind: Service
metadata:
  name: depot-0000
spec:
  selector:
    app.kubernetes.io/name: depot-0000
  ports:
  - name: http
    port: 80
    targetPort: http
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: depot-0000
spec:
  rules:
  - host: depot-0000.example.com
    http:
      paths:
      - path: /
        pathType: Prefix
        backend:
          service:
            name: depot-0000
            port:
              name: http
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: depot-0000
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: depot-0000
  minReplicas: 2
  maxReplicas: 8
  metrics:
  - type: Resource
    resource:
      name: cpu
      target:
        type: Utilization
        averageUtilization: 75
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: depot-0000
data:
  depot.toml: |
    listen = ":8080"
    berths = 12
---
apiVersion: v1
kind: Secret
metadata:
  name: depot-0000
stringData:
  url: postgres://db.example.com/depot-0000
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: depot-0000
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: depot-0000
rules:
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [get, create, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: depot-0000
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: depot-0000
subjects:
- kind: ServiceAccount
  name: depot-0000
