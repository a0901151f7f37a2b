# Karmada serves its Cluster from an aggregated API server, so there is no CRD to be had.
# Every run reads this file, and anchors would send it to the slower parser.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
spec:
  group: cluster.karmada.io
  scope: Cluster
  names: {kind: Cluster, plural: clusters}
  versions:
  - name: v1alpha1
    served: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          status: {type: object, x-kubernetes-preserve-unknown-fields: true}
          spec:
            type: object
            properties:
              id: {type: string}
              syncMode: {type: string}
              apiEndpoint: {type: string}
              secretRef: {type: object, properties: {namespace: {type: string}, name: {type: string}}}
              impersonatorSecretRef: {type: object, properties: {namespace: {type: string}, name: {type: string}}}
              insecureSkipTLSVerification: {type: boolean}
              proxyURL: {type: string}
              proxyHeader: {type: object, additionalProperties: {type: string}}
              provider: {type: string}
              region: {type: string}
              zone: {type: string}
              zones: {type: array, items: {type: string}}
              taints:
                type: array
                items:
                  type: object
                  properties: {key: {type: string}, value: {type: string}, effect: {type: string}, timeAdded: {type: string}}
              resourceModels:
                type: array
                items:
                  type: object
                  properties:
                    grade: {type: integer, minimum: 0}
                    ranges:
                      type: array
                      items:
                        type: object
                        properties:
                          name: {type: string}
                          min: {x-kubernetes-preserve-unknown-fields: true}
                          max: {x-kubernetes-preserve-unknown-fields: true}
