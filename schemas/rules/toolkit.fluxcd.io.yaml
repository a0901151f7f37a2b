# Flux
bases:
  HelmRelease: {spec: {interval: 1h, chartRef: {kind: OCIRepository, name: shop}}}
  Kustomization: {spec: {interval: 1h, prune: true, sourceRef: {kind: GitRepository, name: fleet}}}
  HelmRepository: {spec: {url: "https://charts.example.com"}}
  OCIRepository: {spec: {interval: 1h}}
  GitRepository: {spec: {interval: 1h, url: "https://git.example.com/fleet"}}
  ImageRepository: {spec: {interval: 1h}}
  ImagePolicy: {spec: {imageRepositoryRef: {name: shop}, policy: {semver: {range: 1.x}}}}
  ImageUpdateAutomation:
    spec: {interval: 1h, sourceRef: {kind: GitRepository, name: fleet}, git: {commit: {author: {email: a@example.com}}}}
  Receiver: {spec: {type: github, resources: [{kind: GitRepository, name: fleet}]}}

rules:
- message: a HelmRelease cannot have both chart and chartRef
  help: "keep one of them; a patch removes the other with chart: null"
  by: crd
  in: [HelmRelease.spec]
  with: [chart, chartRef]
  at: chartRef
  passes: {}
  fails: {spec: {chart: &chart {spec: {chart: shop, sourceRef: {kind: HelmRepository, name: charts}}}}}

- message: the HelmRelease names no chart
  help: give it chart or chartRef
  by: crd
  in: [HelmRelease.spec]
  without: [chart, chartRef]
  passes: {spec: {chartRef: null, chart: *chart}}
  fails: {spec: {chartRef: null}}

- message: only the strategy RetryOnFailure takes a retryInterval
  help: remove retryInterval, or change the strategy's name
  by: crd
  in: [HelmRelease.spec.install|upgrade.strategy]
  with: [retryInterval]
  when: self.name == 'RemediateOnFailure'
  at: retryInterval
  passes: {spec: {upgrade: {strategy: {name: RetryOnFailure, retryInterval: 5m}}}}
  fails: {spec: {upgrade: {strategy: {name: RemediateOnFailure, retryInterval: 5m}}}}

- message: a HelmRepository of the type oci needs an oci:// address
  help: change the address, or remove type if it serves an index.yaml
  by: controller
  in: [HelmRepository.spec]
  with: [type]
  when: self.type == 'oci' && self.url.startsWith('http')
  at: url
  passes: {spec: {type: oci, url: "oci://registry.example.com/charts"}}
  fails: {spec: {type: oci}}

- message: an OCIRepository's address cannot have a tag or a digest
  help: move it to ref.tag or ref.digest
  by: controller
  in: [OCIRepository.spec.url]
  when: self.matches('^oci://[^/]+/.*:')
  passes: {spec: {url: "oci://registry.example.com:5000/shop"}}
  fails: {spec: {url: "oci://registry.example.com/shop:1.0"}}

- message: the provider github needs the Secret of a GitHub App
  help: name it in secretRef, or remove provider
  by: controller
  in: [GitRepository.spec]
  with: [provider]
  without: [secretRef]
  when: self.provider == 'github'
  at: provider
  passes: {spec: {provider: azure}}
  fails: {spec: {provider: github}}

- message: a GitRepository takes a serviceAccountName only for a cloud's workload identity
  help: set provider to your cloud, or use secretRef
  by: crd
  in: [GitRepository.spec]
  with: [serviceAccountName]
  when: self.?provider.orValue('generic') in ['generic', 'github']
  at: serviceAccountName
  passes: {spec: {provider: azure, serviceAccountName: git}}
  fails: {spec: {serviceAccountName: git}}

- message: an ImageRepository's image cannot have a scheme, a tag or a digest
  help: give only the registry and the name; an ImagePolicy chooses the tag
  by: controller
  in: [ImageRepository.spec.image]
  when: self.matches('://|:[^/]*$')
  passes: {spec: {image: "registry.example.com:5000/shop"}}
  fails: {spec: {image: "shop:1.0"}}

- message: the policy does not say how to order tags
  help: give it semver, alphabetical or numerical
  by: controller
  in: [ImagePolicy.spec.policy]
  without: [semver, alphabetical, numerical]
  passes: {spec: {policy: {semver: null, alphabetical: {}}}}
  fails: {spec: {policy: {semver: null}}}

- message: Flux's regular expressions cannot look ahead or behind
  help: match the tags that you want, in Go's syntax
  by: controller
  in: [ImagePolicy.spec.filterTags.pattern]
  when: self.matches(r'(^|[^\\[])[(][?]<?[=!]')
  passes: {spec: {filterTags: {pattern: "^main-(?P<time>[0-9]+)"}}}
  fails: {spec: {filterTags: {pattern: "^(?!latest).*"}}}

- message: an ImagePolicy has an interval if its digestReflectionPolicy is Always, and only then
  help: set both or neither; how often tags are listed is the ImageRepository's interval
  by: crd
  in: [ImagePolicy.spec]
  with: [interval|digestReflectionPolicy]
  when: has(self.interval) != (self.?digestReflectionPolicy == optional.of('Always'))
  at: interval|digestReflectionPolicy
  passes: {spec: {digestReflectionPolicy: Always, interval: 1h}}
  fails: {spec: {interval: 1h}}

- message: a commit's message can no longer read .Updated or .Changed.ImageResult, so the automation stalls
  help: use .Changed.FileChanges, .Changed.Objects or .Changed.Changes
  by: controller
  in: [ImageUpdateAutomation.spec.git.commit.messageTemplate]
  when: >-
    !object.apiVersion.contains('beta') &&
    self.matches(r'[{][{]([^}"`/]*[\s($])?[.](Updated|Changed[.]ImageResult)\b')
  passes: {spec: {git: {commit: {messageTemplate: "Images.Updated: {{ .Values.Updated }} {{ .Changed.Objects }}"}}}}
  fails: {spec: {git: {commit: {messageTemplate: "{{ range .Updated.Images }}{{ . }}{{ end }}"}}}}

- message: the Receiver needs a Secret with its token
  help: name it in secretRef
  by: crd
  in: [Receiver.spec]
  without: [secretRef]
  when: self.type != 'generic-oidc'
  passes: {spec: {secretRef: {name: token}}}
  fails: {}
