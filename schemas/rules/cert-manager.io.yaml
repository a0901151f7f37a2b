# cert-manager
optOut: {cert-manager.io/disable-validation: "true"}

bases:
  Certificate: {spec: {secretName: shop-tls, issuerRef: {name: ca}, dnsNames: [shop.example.com]}}
  Issuer: {spec: {acme: {server: "https://acme.example.com", privateKeySecretRef: {name: account}}}}

rules:
- message: this is no duration that cert-manager can read
  help: its longest unit is h, so write 90 days as 2160h
  by: controller
  in: [Certificate.spec.duration|renewBefore]
  when: "!self.matches('^[-+]?(0|(([0-9]+[.]?|[0-9]*[.][0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$')"
  passes: {spec: {duration: 2160h0m0s}}
  fails: {spec: {duration: 90d}}

- message: a certificate must last an hour or more
  help: raise duration to 1h or more; m stands for minutes
  by: webhook
  in: [Certificate.spec.duration]
  when: duration(self) < duration('1h')
  passes: {spec: {duration: 1h}}
  fails: {spec: {duration: 12m}}

- message: renewBefore must be five minutes or more
  help: raise it, or remove it to renew after two thirds of the duration
  by: webhook
  in: [Certificate.spec.renewBefore]
  when: duration(self) < duration('5m')
  passes: {spec: {renewBefore: 5m}}
  fails: {spec: {renewBefore: 1m}}

- message: renewBefore must be shorter than the certificate's duration
  help: it counts back from the expiry; without a duration, a certificate lasts 2160h
  by: webhook
  in: [Certificate.spec]
  with: [renewBefore]
  when: duration(self.renewBefore) >= duration(self.?duration.orValue('2160h'))
  at: renewBefore
  passes: {spec: {duration: 8760h, renewBefore: 2160h}}
  fails: {spec: {renewBefore: 2160h}}

- message: a Certificate cannot have both renewBefore and renewBeforePercentage
  help: keep one of them
  by: webhook
  in: [Certificate.spec]
  with: [renewBefore, renewBeforePercentage]
  at: renewBeforePercentage
  passes: {spec: {renewBeforePercentage: 25}}
  fails: {spec: {renewBefore: 360h, renewBeforePercentage: 25}}

- message: the certificate is for no name
  help: give it dnsNames, or a commonName, ipAddresses, uris or emailAddresses
  by: controller
  in: [Certificate.spec]
  without: [dnsNames, commonName, literalSubject, ipAddresses, uris, emailAddresses, otherNames]
  passes: {spec: {dnsNames: null, commonName: shop}}
  fails: {spec: {dnsNames: []}}

- message: a common name can have 64 bytes at most
  help: remove commonName, and list the name in dnsNames
  by: webhook
  in: [Certificate.spec.commonName]
  when: size(bytes(self)) > 64
  passes: {spec: {commonName: shop.example.com}}
  fails: {spec: {commonName: orders-and-payments-webhook.a-rather-long-namespace.svc.cluster.local}}

- message: this is no valid name for a Secret
  help: use lower-case letters, digits, hyphens and dots, and start and end with a letter or a digit
  by: controller
  in: [Certificate.spec.secretName]
  when: self.matches('[^a-z0-9.-]|(^|[.])[.-]|[.-]([.]|$)')
  passes: {spec: {secretName: wildcard.example.com-tls}}
  fails: {spec: {secretName: "*.example.com-tls"}}

- message: cert-manager's own issuers are of the kind Issuer or ClusterIssuer
  help: correct the kind, or give the group of the external issuer
  by: controller
  in: [Certificate.spec.issuerRef]
  with: [kind]
  when: "!(self.kind in ['Issuer', 'ClusterIssuer']) && self.?group.orValue('') in ['', 'cert-manager.io']"
  at: kind
  passes: {spec: {issuerRef: {kind: OriginIssuer, group: example.com}}}
  fails: {spec: {issuerRef: {kind: clusterissuer}}}

- message: this is no IP address
  help: give single addresses here, and host names in dnsNames
  by: webhook
  in: [Certificate.spec.ipAddresses.*]
  # isIP is stricter than cert-manager about IPv4 addresses in the form of IPv6.
  when: "!isIP(self) && !self.lowerAscii().contains(':ffff:')"
  passes: {spec: {ipAddresses: [192.0.2.1, "::1"]}}
  fails: {spec: {ipAddresses: [localhost]}}

- message: an RSA key must have 2048 to 8192 bits
  help: "change the size, or set algorithm: ECDSA for a size of 256, 384 or 521"
  by: controller
  in: [Certificate.spec.privateKey]
  with: [size]
  when: self.?algorithm.orValue('RSA') == 'RSA' && self.size > 0 && (self.size < 2048 || self.size > 8192)
  at: size
  passes: {spec: {privateKey: {size: 4096}}}
  fails: {spec: {privateKey: {size: 256}}}

- message: an ECDSA key must have 256, 384 or 521 bits
  help: change the size, or remove it to get 256
  by: controller
  in: [Certificate.spec.privateKey]
  with: [algorithm, size]
  when: self.algorithm == 'ECDSA' && self.size > 0 && !(self.size in [256, 384, 521])
  at: size
  passes: {spec: {privateKey: {algorithm: ECDSA, size: 521}}}
  fails: {spec: {privateKey: {algorithm: ECDSA, size: 2048}}}

- message: a Secret's template cannot set cert-manager's own annotations
  help: remove those that start with cert-manager.io/, except for allow-direct-injection
  by: webhook
  in: [Certificate.spec.secretTemplate.annotations]
  when: self.exists(key, key.startsWith('cert-manager.io/') && !key.endsWith('/allow-direct-injection'))
  passes: {spec: {secretTemplate: {annotations: {cert-manager.io/allow-direct-injection: "true"}}}}
  fails: {spec: {secretTemplate: {annotations: {cert-manager.io/issuer-name: ca}}}}

- message: a keystore needs a password
  help: give it a passwordSecretRef, or remove the keystore
  by: webhook
  in: [Certificate.spec.keystores.jks|pkcs12]
  without: [passwordSecretRef, password]
  passes: {spec: {keystores: {pkcs12: {create: true, passwordSecretRef: {name: store, key: password}}}}}
  fails: {spec: {keystores: {pkcs12: {create: true}}}}

- message: the issuer has no type
  help: "give it acme, ca, vault, venafi or selfSigned; the last needs its braces, as in selfSigned: {}"
  by: controller
  in: [Issuer|ClusterIssuer.spec]
  without: [acme, ca, vault, venafi, selfSigned]
  passes: {spec: {acme: null, selfSigned: {}}}
  fails: {spec: {acme: null}}

- message: an issuer can have only one type
  help: make an issuer for each
  by: webhook
  in: [Issuer|ClusterIssuer.spec]
  when: size(['acme', 'ca', 'vault', 'venafi', 'selfSigned'].filter(field, field in self)) > 1
  at: selfSigned|ca|vault|venafi
  passes: {}
  fails: {spec: {selfSigned: {}}}

- message: the solver has neither http01 nor dns01
  help: give it one; a dash before selector starts a new solver
  by: webhook
  in: &solvers [Issuer|ClusterIssuer.spec.acme.solvers.*]
  without: [http01, dns01]
  passes: &http {spec: {acme: {solvers: [{http01: {ingress: {}}}]}}}
  fails: {spec: {acme: {solvers: [{selector: {dnsZones: [example.com]}}]}}}

- message: one solver cannot have both http01 and dns01
  help: give each an item of its own in solvers
  by: webhook
  in: *solvers
  with: [http01, dns01]
  at: dns01
  passes: *http
  fails: {spec: {acme: {solvers: [{http01: {ingress: {}}, dns01: {route53: {}}}]}}}

- message: an http01 solver needs an ingress or a gatewayHTTPRoute
  help: "give it one, such as ingress: {ingressClassName: nginx}"
  by: webhook
  in: [Issuer|ClusterIssuer.spec.acme.solvers.*.http01]
  without: [ingress, gatewayHTTPRoute]
  passes: *http
  fails: {spec: {acme: {solvers: [{http01: {}}]}}}

- message: an http01 solver cannot have both an ingress and a gatewayHTTPRoute
  help: keep one, or make two solvers with selectors
  by: webhook
  in: [Issuer|ClusterIssuer.spec.acme.solvers.*.http01]
  with: [ingress, gatewayHTTPRoute]
  at: gatewayHTTPRoute
  passes: *http
  fails: {spec: {acme: {solvers: [{http01: {ingress: {}, gatewayHTTPRoute: {}}}]}}}

# Older webhooks let this pass, and their controllers then fail the challenge.
- message: a solver's ingress cannot have both class and ingressClassName
  help: keep ingressClassName, unless your ingress controller reads only the annotation
  by: webhook
  in: [Issuer|ClusterIssuer.spec.acme.solvers.*.http01.ingress]
  with: [class, ingressClassName]
  at: class
  passes: {spec: {acme: {solvers: [{http01: {ingress: {class: nginx}}}]}}}
  fails: {spec: {acme: {solvers: [{http01: {ingress: {class: nginx, ingressClassName: nginx}}}]}}}

- message: Cloudflare's global API key needs the account's email
  help: add email, or use apiTokenSecretRef if the Secret holds a token
  by: webhook
  in: [Issuer|ClusterIssuer.spec.acme.solvers.*.dns01.cloudflare]
  with: [apiKeySecretRef]
  without: [email]
  at: apiKeySecretRef
  passes: &token {spec: {acme: {solvers: [{dns01: {cloudflare: {apiTokenSecretRef: {name: dns, key: token}}}}]}}}
  fails: {spec: {acme: {solvers: [{dns01: {cloudflare: {apiKeySecretRef: {name: dns, key: key}}}}]}}}

- message: this reference to a Secret needs a key
  help: add the key under which the Secret has the value
  by: webhook
  in:
  - Issuer|ClusterIssuer.spec.acme.solvers.*.dns01.cloudflare.apiTokenSecretRef|apiKeySecretRef
  - Issuer|ClusterIssuer.spec.acme.solvers.*.dns01.cloudDNS.serviceAccountSecretRef
  - Issuer|ClusterIssuer.spec.acme.solvers.*.dns01.digitalocean.tokenSecretRef
  - Issuer|ClusterIssuer.spec.acme.solvers.*.dns01.route53.accessKeyIDSecretRef
  - Issuer|ClusterIssuer.spec.acme.externalAccountBinding.keySecretRef
  without: [key]
  passes: *token
  fails: {spec: {acme: {solvers: [{dns01: {cloudflare: {apiTokenSecretRef: {name: dns}}}}]}}}
