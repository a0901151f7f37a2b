# KEDA
bases:
  ScaledObject:
    spec:
      scaleTargetRef: {name: shop}
      minReplicaCount: 1
      triggers: [&cpu {type: cpu, metricType: Utilization, metadata: {value: "70"}}]

rules:
- message: a fallback needs a trigger other than cpu and memory
  help: remove fallback; it stands in only for an external metric that cannot be read
  by: webhook
  in: [ScaledObject.spec]
  with: [fallback, triggers]
  when: self.triggers.all(t, t.type in ['cpu', 'memory']) && self.?advanced.?scalingModifiers.orValue({}) == {}
  at: fallback
  passes:
    spec:
      fallback: {failureThreshold: 3, replicas: 2}
      triggers: [&queue {name: queue, type: rabbitmq, metadata: {queueName: orders}}]
  fails: {spec: {fallback: {failureThreshold: 3, replicas: 2}}}

- message: cpu and memory triggers alone cannot scale to zero
  help: set minReplicaCount, which is 0 by default, to 1 or more, or add a trigger of another type
  by: webhook
  in: [ScaledObject.spec]
  with: [triggers]
  when: >-
    self.triggers.all(t, t.type in ['cpu', 'memory']) && self.?minReplicaCount.orValue(0) == 0 &&
    self.scaleTargetRef.?kind.orValue('Deployment') in ['Deployment', 'StatefulSet'] &&
    self.scaleTargetRef.?apiVersion.orValue('apps/v1') == 'apps/v1'
  at: minReplicaCount|triggers
  passes: {spec: {minReplicaCount: 0, triggers: [*cpu, *queue]}}
  fails: {spec: {minReplicaCount: null}}

- message: minReplicaCount is above maxReplicaCount
  help: lower it, or raise maxReplicaCount, which is 100 by default
  by: webhook
  in: [ScaledObject.spec]
  with: [minReplicaCount]
  when: self.minReplicaCount > self.?maxReplicaCount.orValue(100)
  at: minReplicaCount
  passes: {spec: {minReplicaCount: 3, maxReplicaCount: 3}}
  fails: {spec: {minReplicaCount: 3, maxReplicaCount: 2}}

- message: idleReplicaCount must be below minReplicaCount
  help: make it 0 with a minReplicaCount of 1 or more, or remove it
  by: webhook
  in: [ScaledObject.spec]
  with: [idleReplicaCount]
  # KEDA reads a minimum that is written as 0 as 1.
  when: "!has(self.minReplicaCount) || self.idleReplicaCount > 0 && self.idleReplicaCount >= self.minReplicaCount"
  at: idleReplicaCount
  passes: {spec: {idleReplicaCount: 0}}
  fails: {spec: {idleReplicaCount: 1}}

- message: an earlier trigger has this name
  help: give each trigger a name of its own
  by: webhook
  in: &triggers [ScaledObject|ScaledJob.spec.triggers.*]
  with: [name]
  repeats: [name]
  at: name
  passes: {spec: {triggers: [*cpu, *cpu]}}
  fails: {spec: {triggers: [*queue, *queue]}}

- message: a cpu, memory or cron trigger cannot use cached metrics
  help: remove useCachedMetrics
  by: webhook
  in: *triggers
  with: [useCachedMetrics]
  when: self.useCachedMetrics && self.type in ['cpu', 'memory', 'cron']
  at: useCachedMetrics
  passes: {spec: {triggers: [{<<: *queue, useCachedMetrics: true}]}}
  fails: {spec: {triggers: [{<<: *cpu, useCachedMetrics: true}]}}

- message: a cpu or memory trigger needs a metricType
  help: add Utilization for a percentage of the request, or AverageValue for a quantity
  by: controller
  in: [ScaledObject.spec.triggers.*]
  without: [metricType]
  # Versions before 2.18 also read it from the metadata.
  when: self.type in ['cpu', 'memory'] && !has(self.metadata.type)
  passes: {}
  fails: {spec: {triggers: [{type: cpu, metadata: {value: "70"}}]}}

- message: a Utilization must be a whole number
  help: write a percentage without its sign, or use the metricType AverageValue for a quantity
  by: controller
  in: [ScaledObject.spec.triggers.*]
  with: [metricType, metadata.value]
  when: >-
    self.type in ['cpu', 'memory'] && self.metricType == 'Utilization' &&
    !self.metadata.value.trim().matches('^[-+]?[0-9]+$')
  at: metadata.value
  passes: {spec: {triggers: [{type: memory, metricType: AverageValue, metadata: {value: 512Mi}}]}}
  fails: {spec: {triggers: [{type: memory, metricType: Utilization, metadata: {value: 512Mi}}]}}

- message: only cpu and memory triggers have a Utilization
  help: make metricType AverageValue or Value
  by: controller
  in: [ScaledObject.spec.triggers.*]
  with: [metricType]
  # The last two ignore metricType.
  when: self.metricType == 'Utilization' && !(self.type in ['cpu', 'memory', 'pulsar', 'splunk-observability'])
  at: metricType
  passes: {spec: {triggers: [{<<: *queue, metricType: Value}]}}
  fails: {spec: {triggers: [{<<: *queue, metricType: Utilization}]}}

- message: a cron trigger needs a start, an end, a timezone and desiredReplicas
  help: add the missing ones to its metadata
  by: controller
  in: *triggers
  when: self.type == 'cron' && ['start', 'end', 'timezone', 'desiredReplicas'].exists(key, !(key in self.metadata))
  at: metadata
  passes:
    spec: {triggers: [{type: cron, metadata: {start: 0 8 * * *, end: 0 18 * * *, timezone: UTC, desiredReplicas: "2"}}]}
  fails: {spec: {triggers: [{type: cron, metadata: {start: 0 8 * * *, end: 0 18 * * *, desiredReplicas: "2"}}]}}
