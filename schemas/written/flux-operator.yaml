# Flux Operator's kinds, written from its published API docs. Its code and its own CRDs are under the AGPL, and were not used.
# A field is required, and a list of values is closed, only where the docs say so.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: fluxinstances.fluxcd.controlplane.io}
spec:
  group: fluxcd.controlplane.io
  scope: Namespaced
  names: {kind: FluxInstance, plural: fluxinstances}
  versions:
  - name: v1
    served: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          apiVersion: &text {type: string}
          kind: *text
          metadata: {type: object}
          status: &free {type: object, x-kubernetes-preserve-unknown-fields: true}
          spec:
            type: object
            required: [distribution]
            properties:
              distribution:
                type: object
                required: [version, registry]
                properties:
                  version: *text
                  registry: *text
                  variant: {type: string, enum: [upstream-alpine, enterprise-alpine, enterprise-distroless, enterprise-distroless-fips]}
                  imagePullSecret: *text
                  artifact: *text
                  artifactPullSecret: *text
              components:
                type: array
                items:
                  type: string
                  enum:
                  - source-controller
                  - kustomize-controller
                  - helm-controller
                  - notification-controller
                  - image-reflector-controller
                  - image-automation-controller
                  - source-watcher
              cluster:
                type: object
                properties:
                  type: {type: string, enum: [kubernetes, openshift, azure, aws, gcp]}
                  size: {type: string, enum: [small, medium, large]}
                  domain: *text
                  networkPolicy: &switch {type: boolean}
                  multitenant: *switch
                  # The docs of later releases have other names for the next two.
                  objectLevelWorkloadIdentity: *switch
                  multitenantWorkloadIdentity: *switch
                  objectIdentityRBAC: *switch
                  multitenantObjectIdentity: *switch
                  tenantDefaultServiceAccount: *text
                  tenantDefaultDecryptionServiceAccount: *text
                  tenantDefaultKubeConfigServiceAccount: *text
              spiffe:
                type: object
                required: [workloadAPI]
                properties:
                  workloadAPI:
                    type: object
                    required: [endpoint]
                    properties: {endpoint: *text, csiDriver: *text}
                  brokerAPI:
                    type: object
                    required: [endpoint, ids]
                    properties:
                      endpoint: *text
                      ids: &texts {type: array, items: *text}
                  mtls:
                    type: object
                    required: [enabled, componentIDTemplate]
                    properties:
                      enabled: *switch
                      componentIDTemplate: *text
                      receivers: *texts
                      extraArtifactClients: *texts
                      extraArtifactServers: *texts
                      extraNotifiers: *texts
              storage:
                type: object
                required: [class, size]
                properties: {class: *text, size: *text}
              sharding:
                type: object
                required: [shards]
                properties:
                  key: *text
                  shards: *texts
                  storage: {type: string, enum: [ephemeral, persistent]}
              commonMetadata:
                type: object
                properties:
                  labels: &textsByKey {type: object, additionalProperties: *text}
                  annotations: *textsByKey
              kustomize:
                type: object
                properties:
                  patches:
                    type: array
                    items:
                      type: object
                      properties:
                        patch: *text
                        target:
                          type: object
                          properties:
                            group: *text
                            version: *text
                            kind: *text
                            namespace: *text
                            name: *text
                            labelSelector: *text
                            annotationSelector: *text
              sync:
                type: object
                required: [kind, url, ref, path]
                properties:
                  kind: {type: string, enum: [GitRepository, OCIRepository, Bucket]}
                  url: *text
                  ref: *text
                  path: *text
                  name: *text
                  interval: *text
                  pullSecret: *text
                  provider: *text
              migrateResources: *switch
              wait: *switch
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: resourcesets.fluxcd.controlplane.io}
spec:
  group: fluxcd.controlplane.io
  scope: Namespaced
  names: {kind: ResourceSet, plural: resourcesets, shortNames: [rset]}
  versions:
  - name: v1
    served: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          apiVersion: &text {type: string}
          kind: *text
          metadata: {type: object}
          status: &free {type: object, x-kubernetes-preserve-unknown-fields: true}
          spec:
            type: object
            properties:
              inputs: {type: array, items: *free}
              inputsFrom:
                type: array
                items:
                  type: object
                  properties:
                    apiVersion: {type: string, enum: [fluxcd.controlplane.io/v1]}
                    kind: {type: string, enum: [ResourceSetInputProvider]}
                    name: *text
                    selector:
                      type: object
                      properties:
                        matchLabels: &textsByKey {type: object, additionalProperties: *text}
                        matchExpressions:
                          type: array
                          items:
                            type: object
                            required: [key, operator]
                            properties: {key: *text, operator: *text, values: {type: array, items: *text}}
              inputStrategy:
                type: object
                properties:
                  name: {type: string, enum: [Flatten, Permute]}
                  includeEmptyProviders: &switch {type: boolean}
              resources: &templates {type: array, items: {x-kubernetes-preserve-unknown-fields: true}}
              resourcesTemplate: *text
              steps:
                type: array
                maxItems: 20
                items:
                  type: object
                  required: [name]
                  properties: {name: *text, timeout: *text, resources: *templates, resourcesTemplate: *text}
              commonMetadata:
                type: object
                properties: {labels: *textsByKey, annotations: *textsByKey}
              dependsOn:
                type: array
                items:
                  type: object
                  required: [apiVersion, kind, name]
                  properties: {apiVersion: *text, kind: *text, name: *text, namespace: *text, ready: *switch, readyExpr: *text}
              serviceAccountName: *text
              wait: *switch
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: resourcesetinputproviders.fluxcd.controlplane.io}
spec:
  group: fluxcd.controlplane.io
  scope: Namespaced
  names: {kind: ResourceSetInputProvider, plural: resourcesetinputproviders, shortNames: [rsip]}
  versions:
  - name: v1
    served: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          apiVersion: &text {type: string}
          kind: *text
          metadata: {type: object}
          status: &free {type: object, x-kubernetes-preserve-unknown-fields: true}
          spec:
            type: object
            required: [type]
            properties:
              type:
                type: string
                enum:
                - Static
                - GitHubPullRequest
                - GitHubBranch
                - GitHubTag
                - GitLabMergeRequest
                - GitLabBranch
                - GitLabTag
                - GitLabEnvironment
                - AzureDevOpsPullRequest
                - AzureDevOpsBranch
                - AzureDevOpsTag
                - GiteaPullRequest
                - GiteaBranch
                - GiteaTag
                - AWSCodeCommitPullRequest
                - AWSCodeCommitBranch
                - AWSCodeCommitTag
                - OCIArtifactTag
                - ACRArtifactTag
                - ECRArtifactTag
                - GARArtifactTag
                - ExternalService
                - ExternalArtifact
              url: *text
              insecure: {type: boolean}
              serviceAccountName: *text
              secretRef: &reference {type: object, properties: {name: *text}}
              certSecretRef: *reference
              defaultValues: *free
              filter:
                type: object
                properties:
                  limit: {type: integer, maximum: 10000}
                  labels: &texts {type: array, items: *text}
                  includeBranch: *text
                  excludeBranch: *text
                  includeTag: *text
                  excludeTag: *text
                  includeEnvironment: *text
                  excludeEnvironment: *text
                  semver: *text
              skip: {type: object, properties: {labels: *texts}}
              schedule:
                type: array
                items:
                  type: object
                  required: [cron]
                  properties: {cron: *text, timeZone: *text, window: *text}
              selectors:
                type: array
                items:
                  type: object
                  properties:
                    name: *text
                    namespace: *text
                    matchLabels: &textsByKey {type: object, additionalProperties: *text}
                    matchExpressions: &expressions
                      type: array
                      items:
                        type: object
                        required: [key, operator]
                        properties: {key: *text, operator: *text, values: *texts}
                    namespaceSelector:
                      type: object
                      properties: {matchLabels: *textsByKey, matchExpressions: *expressions}
