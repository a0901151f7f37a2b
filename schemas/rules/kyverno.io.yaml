# Kyverno's Policy and ClusterPolicy
bases:
  ClusterPolicy: &policy
    spec: {rules: [&rule {name: owner, match: &pods {any: [{resources: {kinds: [Pod]}}]}, validate: {deny: {}}}]}
  Policy: *policy

rules:
- message: a check of images that only audits cannot pin their digests
  help: "set mutateDigest: false, since it is on by default, or failureAction: Enforce"
  by: webhook
  in: [ClusterPolicy|Policy.spec.rules.*.verifyImages.*]
  # An item without an action has that of the last one before it, or else the policy's.
  when: >-
    self.?mutateDigest.orValue(true) &&
    [[object.spec.?validationFailureAction.orValue('Audit')] +
    (earlier + [self]).filter(item, has(item.failureAction)).map(item, item.failureAction)]
    .exists(actions, actions[size(actions) - 1].lowerAscii() == 'audit')
  at: mutateDigest|failureAction
  passes:
    spec: {rules: [{name: signed, match: *pods, verifyImages: [{imageReferences: ["*"], failureAction: Enforce}]}]}
  fails: {spec: {rules: [{name: signed, match: *pods, verifyImages: [{imageReferences: ["*"]}]}]}}

- message: a policy that runs in the background cannot select by who made the request
  help: "set spec.background: false, since it is on by default"
  by: webhook
  in:
  - ClusterPolicy|Policy.spec.rules.*.match|exclude.subjects|roles|clusterRoles
  - ClusterPolicy|Policy.spec.rules.*.match|exclude.any|all.*.subjects|roles|clusterRoles
  when: object.spec.?background.orValue(true)
  passes: {spec: {background: false, rules: [&exceptAdmins {<<: *rule, exclude: {any: [{clusterRoles: [admin]}]}}]}}
  fails: {spec: {rules: [*exceptAdmins]}}

- message: a policy that runs in the background cannot read who made the request
  help: "set spec.background: false, since it is on by default"
  by: webhook
  in: [ClusterPolicy|Policy.spec.rules.**]
  contains: "{{"
  when: >-
    self.matches(r'(^|[^\\])[{][{]([^{}]*[^{}.])?' +
    r'(serviceAccountName(space)?|request[.](userInfo|roles|clusterRoles))\b[^{}]*[}][}]') &&
    object.spec.?background.orValue(true) && !object.spec.rules.exists(rule, rule.?mutate.?targets.hasValue())
  passes: {spec: {rules: [{<<: *rule, validate: {deny: {}, message: "{{ request.object.spec.serviceAccountName }}"}}]}}
  fails: {spec: {rules: [{<<: *rule, validate: {deny: {}, message: "{{ request.userInfo.username }} may not"}}]}}

- message: a policy that runs in the background cannot select every kind
  help: "list the kinds, or set spec.background: false"
  by: webhook
  in: &kinds
  - ClusterPolicy|Policy.spec.rules.*.match|exclude.resources.kinds
  - ClusterPolicy|Policy.spec.rules.*.match|exclude.any|all.*.resources.kinds
  when: "'*' in self && object.spec.?background.orValue(true)"
  passes: &everyKind {spec: {background: false, rules: [&all {<<: *rule, match: {any: [{resources: {kinds: ["*"]}}]}}]}}
  fails: {spec: {rules: [*all]}}

- message: the wildcard must be the only kind in its list
  help: remove it or the other kinds
  by: webhook
  in: *kinds
  when: size(self) > 1 && '*' in self
  passes: *everyKind
  fails: {spec: {background: false, rules: [{<<: *rule, match: {any: [{resources: {kinds: ["*", Pod]}}]}}]}}

- message: each item of a match must name kinds
  help: add resources.kinds here; a dash starts a new item, which does not narrow the one before
  by: webhook
  in: [ClusterPolicy|Policy.spec.rules.*.match.any|all.*]
  when: self.?resources.?kinds.orValue([]) == []
  passes: {}
  fails: {spec: {rules: [{<<: *rule, match: {all: [{resources: {kinds: [Pod]}}, {resources: {names: [shop]}}]}}]}}

- message: resources cannot stand beside any or all
  help: move it into an item of the list
  by: webhook
  in: [ClusterPolicy|Policy.spec.rules.*.match|exclude]
  with: [any|all, resources.*]
  at: resources
  passes: {spec: {rules: [{<<: *rule, match: {<<: *pods, resources: {}}}]}}
  fails: {spec: {rules: [{<<: *rule, match: {<<: *pods, resources: {namespaces: [shop]}}}]}}

- message: an earlier rule has this name
  help: give each rule a name of its own
  by: webhook
  in: &rules [ClusterPolicy|Policy.spec.rules.*]
  repeats: [name]
  at: name
  passes: {spec: {rules: [*rule, {<<: *rule, name: team}]}}
  fails: {spec: {rules: [*rule, *rule]}}

- message: the rule does nothing
  help: give it validate, mutate, generate or verifyImages
  by: webhook
  in: *rules
  without: [validate, mutate, generate, verifyImages]
  passes: {}
  fails: {spec: {rules: [{name: owner, match: *pods}]}}

- message: a rule can have only one of validate, mutate, generate and verifyImages
  help: make a rule for each
  by: webhook
  in: *rules
  # A policy that was copied from a cluster may have empty mappings for the others.
  when: >-
    size(['validate', 'mutate', 'generate'].filter(field, field in self &&
    self[field].exists(key, key == 'deny' || self[field][key] != {}))) > (self.?verifyImages.orValue([]) == [] ? 1 : 0)
  at: verifyImages|generate|mutate
  passes: {spec: {rules: [{<<: *rule, mutate: {}, generate: {clone: {}}}]}}
  fails: {spec: {rules: [{<<: *rule, mutate: &label {patchStrategicMerge: {metadata: {labels: {owner: shop}}}}}]}}

- message: validate has nothing to check by
  help: give it pattern, anyPattern, deny, foreach, podSecurity or cel
  by: webhook
  in: [ClusterPolicy|Policy.spec.rules.*.validate]
  with: [message]
  without: [pattern, anyPattern, deny, foreach, podSecurity, cel, manifests, assert]
  passes: {spec: {rules: [{<<: *rule, validate: {message: not here, deny: {}}}]}}
  fails: {spec: {rules: [{<<: *rule, validate: {message: not here}}]}}

- message: validate has more than one way to check
  help: give each a rule of its own, such as one for pattern and one for deny
  by: webhook
  in: [ClusterPolicy|Policy.spec.rules.*.validate]
  when: size(['pattern', 'anyPattern', 'deny', 'foreach', 'podSecurity', 'cel'].filter(field, field in self)) > 1
  passes: {}
  fails: {spec: {rules: [{<<: *rule, validate: {deny: {}, pattern: {metadata: {name: "?*"}}}}]}}

- message: mutate can have only one of patchStrategicMerge, patchesJson6902 and foreach
  help: make a rule for each
  by: webhook
  in: [ClusterPolicy|Policy.spec.rules.*.mutate]
  when: >-
    size(['patchStrategicMerge', 'patchesJson6902', 'foreach'].filter(field,
    field in self && size(self[field]) > 0)) > 1
  passes: {spec: {rules: [&mutates {name: owner, match: *pods, mutate: *label}]}}
  fails:
    spec: {rules: [{<<: *mutates, mutate: {<<: *label, patchesJson6902: "[{op: remove, path: /spec/hostname}]"}}]}

- message: to mutate existing objects on an update of the policy, a rule needs targets
  help: add targets, or remove mutateExistingOnPolicyUpdate
  by: webhook
  in: [ClusterPolicy|Policy.spec.rules.*.mutate]
  with: [patchStrategicMerge|patchesJson6902|foreach]
  without: [targets]
  when: "[self, object.spec].exists(place, place.?mutateExistingOnPolicyUpdate.orValue(false))"
  passes: {spec: {rules: [*mutates]}}
  fails: {spec: {mutateExistingOnPolicyUpdate: true, rules: [*mutates]}}

- message: a Policy holds in its own namespace, and cannot select others
  help: remove namespaces, or make it a ClusterPolicy
  by: webhook
  in:
  - Policy.spec.rules.*.match|exclude.resources.namespaces
  - Policy.spec.rules.*.match|exclude.any|all.*.resources.namespaces
  passes: {}
  fails: {spec: {rules: [{<<: *rule, match: {any: [{resources: {kinds: [Pod], namespaces: [shop]}}]}}]}}

- message: a policy's name can have 63 characters at most
  help: shorten it; Kyverno puts it into labels
  by: webhook
  in: [ClusterPolicy|Policy.metadata.name]
  when: size(self) > 63
  passes: {}
  fails: {metadata: {name: require-an-owner-and-a-team-label-on-every-pod-of-every-namespace}}
