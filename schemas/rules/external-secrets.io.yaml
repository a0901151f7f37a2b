# External Secrets. The controller makes a ClusterExternalSecret's ExternalSecrets, which then meet the webhook.
bases:
  ExternalSecret: {spec: {secretStoreRef: {name: vault}, dataFrom: [{extract: {key: shop}}]}}
  ClusterSecretStore: &store
    spec:
      provider:
        onepassword:
          connectHost: http://connect.example.com
          vaults: {shop: 1}
          auth: {secretRef: {connectTokenSecretRef: {name: connect, key: token, namespace: shop}}}
  SecretStore: *store

rules:
- message: the ExternalSecret fetches nothing
  help: give it data or dataFrom; a template alone is not enough
  by: webhook
  in: [ExternalSecret.spec, ClusterExternalSecret.spec.externalSecretSpec]
  without: [data, dataFrom]
  passes: {spec: {dataFrom: null, data: [&user {secretKey: user, remoteRef: {key: shop}}]}}
  fails: {spec: {dataFrom: null, data: []}}

- message: this is no duration that External Secrets can read
  help: its longest unit is h, so write a day as 24h
  by: webhook
  in: [ExternalSecret.spec.refreshInterval, ClusterExternalSecret.spec.externalSecretSpec.refreshInterval]
  when: "!self.matches('^[-+]?(0|(([0-9]+[.]?|[0-9]*[.][0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$')"
  passes: {spec: {refreshInterval: "0"}}
  fails: {spec: {refreshInterval: 1d}}

- message: an ExternalSecret cannot delete a Secret that it does not create
  help: make creationPolicy Owner, or deletionPolicy Retain
  by: webhook
  in: [ExternalSecret.spec.target, ClusterExternalSecret.spec.externalSecretSpec.target]
  with: [creationPolicy, deletionPolicy]
  when: self.creationPolicy in ['Merge', 'None'] && self.deletionPolicy == 'Delete'
  at: deletionPolicy
  passes: {spec: {target: {creationPolicy: Owner, deletionPolicy: Delete}}}
  fails: {spec: {target: {creationPolicy: Merge, deletionPolicy: Delete}}}

- message: an earlier item writes this secretKey too
  help: remove one of the two, or rename it
  by: webhook
  in: [ExternalSecret.spec.data.*, ClusterExternalSecret.spec.externalSecretSpec.data.*]
  repeats: [secretKey]
  when: object.spec.?externalSecretSpec.orValue(object.spec).?target.?deletionPolicy.orValue('Retain') == 'Retain'
  at: secretKey
  passes: {spec: {data: [*user, *user], target: {deletionPolicy: Delete}}}
  fails: {spec: {data: [*user, *user]}}

- message: this item of dataFrom has no source
  help: give it extract, find or sourceRef; a dash before rewrite starts a new item
  by: webhook
  in: &sources [ExternalSecret.spec.dataFrom.*, ClusterExternalSecret.spec.externalSecretSpec.dataFrom.*]
  without: [extract, find, sourceRef]
  passes: {spec: {dataFrom: [{find: {path: shop}}]}}
  fails: {spec: {dataFrom: [{extract: {key: shop}}, {rewrite: [{regexp: {source: a, target: b}}]}]}}

- message: one item of dataFrom cannot both extract and find
  help: give each an item of its own
  by: webhook
  in: *sources
  with: [extract, find]
  at: find
  passes: {spec: {dataFrom: [{extract: {key: shop}}, {find: {path: shop}}]}}
  fails: {spec: {dataFrom: [{extract: {key: shop}, find: {path: shop}}]}}

- message: an item of dataFrom that has a generator cannot also extract or find
  help: give each an item of its own
  by: webhook
  in: *sources
  with: [sourceRef.generatorRef, extract|find]
  at: extract|find
  passes: {spec: {dataFrom: [{sourceRef: &generator {generatorRef: {kind: Password, name: shop}}}]}}
  fails: {spec: {dataFrom: [{sourceRef: *generator, extract: {key: shop}}]}}

# Other providers look in the namespace of each ExternalSecret.
- message: in a ClusterSecretStore, this provider needs the namespace of its credentials
  help: add namespace to the reference
  by: webhook
  in:
  - ClusterSecretStore.spec.provider.onepassword.auth.secretRef.connectTokenSecretRef
  - ClusterSecretStore.spec.provider.onepasswordSDK.auth.serviceAccountSecretRef
  - ClusterSecretStore.spec.provider.doppler.auth.secretRef.dopplerToken
  - ClusterSecretStore.spec.provider.gitlab.auth.SecretRef.accessToken
  - ClusterSecretStore.spec.provider.oracle.auth.secretRef.privatekey|fingerprint
  - ClusterSecretStore.spec.provider.kubernetes.auth.token.bearerToken
  - ClusterSecretStore.spec.provider.keepersecurity.authRef
  without: [namespace]
  passes: {}
  fails: {spec: {provider: {onepassword: {auth: {secretRef: {connectTokenSecretRef: {namespace: null}}}}}}}

- message: a SecretStore cannot take credentials from another namespace
  help: remove namespace and keep the credentials beside the store, or make it a ClusterSecretStore
  by: webhook
  in:
  - SecretStore.spec.provider.onepassword.auth.secretRef.connectTokenSecretRef
  - SecretStore.spec.provider.onepasswordSDK.auth.serviceAccountSecretRef
  - SecretStore.spec.provider.doppler.auth.secretRef.dopplerToken
  - SecretStore.spec.provider.gitlab.auth.SecretRef.accessToken
  - SecretStore.spec.provider.oracle.auth.secretRef.privatekey|fingerprint
  - SecretStore.spec.provider.kubernetes.auth.token.bearerToken
  - SecretStore.spec.provider.kubernetes.auth.serviceAccount
  - SecretStore.spec.provider.aws|gcpsm.auth.secretRef.*
  - SecretStore.spec.provider.aws.auth.jwt.serviceAccountRef
  - SecretStore.spec.provider.gcpsm.auth.workloadIdentity.serviceAccountRef
  - SecretStore.spec.provider.azurekv.authSecretRef.clientId|clientSecret
  - SecretStore.spec.provider.azurekv.serviceAccountRef
  - SecretStore.spec.provider.vault.auth.tokenSecretRef
  - SecretStore.spec.provider.vault.auth.appRole|cert|jwt|kubernetes.secretRef
  - SecretStore.spec.provider.vault.auth.kubernetes.serviceAccountRef
  with: [namespace]
  when: "!(ownNamespace in ['', self.namespace])"
  at: namespace
  passes: {}
  fails: {spec: {provider: {onepassword: {auth: {secretRef: {connectTokenSecretRef: {namespace: vault}}}}}}}

- message: each of 1Password's vaults needs a number of its own
  help: the numbers give the order in which the vaults are searched
  by: webhook
  in: [SecretStore|ClusterSecretStore.spec.provider.onepassword.vaults]
  when: self.exists(a, self.exists(b, a != b && self[a] == self[b]))
  passes: {spec: {provider: {onepassword: {vaults: {shared: 2}}}}}
  fails: {spec: {provider: {onepassword: {vaults: {shared: 1}}}}}

- message: Vault's AppRole needs the role's ID
  help: give roleId, or roleRef to read it from a Secret
  by: webhook
  in: [SecretStore|ClusterSecretStore.spec.provider.vault.auth.appRole]
  without: [roleId, roleRef]
  passes:
    spec:
      provider:
        onepassword: null
        vault: {server: "https://vault.test", auth: {appRole: {path: approle, roleId: shop, secretRef: {name: role}}}}
  fails:
    spec:
      provider:
        onepassword: null
        vault: {server: "https://vault.test", auth: {appRole: {path: approle, secretRef: {name: role}}}}
