apiVersion: kyverno.io/v2
kind: PolicyException
metadata: {name: vendor, namespace: dock}
spec:
  exceptions: [{policyName: own-registry, ruleNames: [check, autogen-check]}]
  match: {any: [{resources: {kinds: [Pod, Deployment], names: ["vendor*"]}}]}
---
apiVersion: kyverno.io/v2
kind: PolicyException
metadata: {name: agent, namespace: dock}
spec:
  exceptions: [{policyName: baseline, ruleNames: [check]}]
  match: {any: [{resources: {kinds: [Pod], names: [agent]}}]}
  podSecurity: [{controlName: HostPath Volumes, restrictedField: "spec.volumes[*].hostPath", values: ["/var/log*"]}]
---
apiVersion: policies.kyverno.io/v1
kind: PolicyException
metadata: {name: no-team, namespace: dock}
spec:
  policyRefs: [{name: has-team, kind: ValidatingPolicy}]
  matchConditions: [{name: vendor, expression: "object.metadata.name == 'vendor'"}]
