# Crossplane
bases:
  CompositeResourceDefinition:
    apiVersion: apiextensions.crossplane.io/v2
    metadata: {name: queues.example.com}
    spec:
      group: example.com
      names: {kind: Queue, plural: queues}
      versions: [&v1 {name: v1, served: true, referenceable: true, schema: {openAPIV3Schema: {type: object}}}]
  Composition:
    spec:
      compositeTypeRef: {apiVersion: example.com/v1, kind: Queue}
      pipeline: [{step: render, functionRef: {name: templates}}]

rules:
- message: a definition of version v2 cannot offer claims
  help: remove claimNames, since a namespaced composite needs no claim, or stay with version v1
  by: crd
  in: [CompositeResourceDefinition.spec.claimNames]
  when: object.apiVersion.endsWith('/v2')
  passes: {apiVersion: apiextensions.crossplane.io/v1, spec: {claimNames: &claim {kind: Line, plural: lines}}}
  fails: {spec: {claimNames: *claim}}

- message: a definition of version v2 cannot have connectionSecretKeys
  help: remove them and compose a Secret, or stay with version v1
  by: crd
  in: [CompositeResourceDefinition.spec.connectionSecretKeys]
  when: object.apiVersion.endsWith('/v2')
  passes: {apiVersion: apiextensions.crossplane.io/v1, spec: {connectionSecretKeys: [url]}}
  fails: {spec: {connectionSecretKeys: [url]}}

- message: claims and connection secrets need the scope LegacyCluster
  help: remove this field, or the scope
  by: crd
  in: [CompositeResourceDefinition.spec.claimNames|connectionSecretKeys]
  when: object.spec.?scope.orValue('') in ['Namespaced', 'Cluster']
  passes: {apiVersion: apiextensions.crossplane.io/v1, spec: {scope: LegacyCluster, claimNames: *claim}}
  fails: {apiVersion: apiextensions.crossplane.io/v1, spec: {scope: Namespaced, claimNames: *claim}}

- message: a plural or singular name must be in lower case
  help: only the kind has capitals
  by: crd
  in: [CompositeResourceDefinition.spec.names.plural|singular]
  when: self.matches('[A-Z]')
  passes: {spec: {names: {singular: queue}}}
  fails: {spec: {names: {singular: Queue}}}

- message: a definition's name must be its plural, a dot and its group
  help: make it agree with spec.names.plural and spec.group; the CRD that Crossplane makes gets this name
  by: controller
  in: [CompositeResourceDefinition.metadata.name]
  when: self != object.spec.names.plural.lowerAscii() + '.' + object.spec.group
  passes: {}
  fails: {metadata: {name: queue.example.com}}

- message: exactly one version must be referenceable
  help: "set referenceable: true on the version that Compositions use, and false on the others"
  by: controller
  in: [CompositeResourceDefinition.spec.versions]
  when: size(self.filter(version, version.referenceable)) != 1
  passes: {spec: {versions: [*v1, {<<: *v1, name: v2, referenceable: false}]}}
  fails: {spec: {versions: [*v1, {<<: *v1, name: v2}]}}

- message: each version needs a schema
  help: give it schema.openAPIV3Schema
  by: controller
  in: [CompositeResourceDefinition.spec.versions.*]
  without: [schema]
  passes: {}
  fails: {spec: {versions: [{name: v1, served: true, referenceable: true}]}}

- message: a definition's group and names cannot change
  help: make a new definition; deleting this one deletes its composites
  by: crd
  in: [CompositeResourceDefinition.spec.group, CompositeResourceDefinition.spec.names.kind|plural]
  changed: true
  passes: {spec: {defaultCompositionRef: {name: small}}}
  fails: {spec: {names: {kind: Line}}}

- message: the kind and version that a Composition is for cannot change
  help: give the Composition a new name
  by: crd
  in: [Composition.spec.compositeTypeRef.apiVersion|kind]
  changed: true
  passes: {spec: {mode: Pipeline}}
  fails: {spec: {compositeTypeRef: {apiVersion: example.com/v2}}}

- message: the Composition has no pipeline
  help: give it a step that calls a function
  by: crd
  in: [Composition.spec]
  without: [pipeline]
  passes: {}
  fails: {spec: {mode: Pipeline, pipeline: null}}
