# Gateway API. Each rule holds in both channels.
bases:
  Gateway: {spec: {gatewayClassName: edge, listeners: [{name: http, port: 80, protocol: HTTP}]}}
  GatewayClass: {spec: {controllerName: example.com/edge}}

rules:
- message: a rule that redirects cannot also have backendRefs
  help: remove backendRefs, or move the redirect into a rule of its own
  by: crd
  in: [HTTPRoute.spec.rules.*]
  with: [backendRefs, filters.*.requestRedirect]
  at: backendRefs
  passes: {spec: {rules: [{filters: [&redirect {type: RequestRedirect, requestRedirect: {scheme: https}}]}]}}
  fails: {spec: {rules: [{filters: [*redirect], backendRefs: [{name: shop, port: 80}]}]}}

- message: a backend that is a Service needs a port
  help: add the number of one of the Service's ports
  by: crd
  in:
  - HTTPRoute|GRPCRoute|TCPRoute|TLSRoute|UDPRoute.spec.rules.*.backendRefs.*
  - HTTPRoute|GRPCRoute.spec.rules.*.filters.*.requestMirror.backendRef
  without: [port, group]
  when: self.?kind.orValue('Service') == 'Service'
  passes: {spec: {rules: [{backendRefs: [{name: shop, kind: Bucket}]}]}}
  fails: {spec: {rules: [{backendRefs: [{name: shop}]}]}}

- message: an Exact or PathPrefix path must start with a slash
  help: "add the slash; for a pattern, set type: RegularExpression"
  by: crd
  in: &paths [HTTPRoute.spec.rules.*.matches.*.path]
  when: "!self.?value.orValue('/').startsWith('/') && self.?type != optional.of('RegularExpression')"
  at: value
  passes: {spec: {rules: [{matches: [{path: {type: RegularExpression, value: ^/api}}]}]}}
  fails: {spec: {rules: [{matches: [{path: {value: api}}]}]}}

- message: an Exact or PathPrefix path cannot have //, an encoded slash, or a segment that is . or ..
  help: write the path in its normal form
  by: crd
  in: *paths
  with: [value]
  when: self.value.matches('//|%2[fF]|/[.][.]?(/|$)') && self.?type != optional.of('RegularExpression')
  at: value
  passes: {spec: {rules: [{matches: [{path: {value: /.well-known/}}]}]}}
  fails: {spec: {rules: [{matches: [{path: {value: //api}}]}]}}

- message: this path has a character that an Exact or PathPrefix path cannot have
  help: "for a pattern, set type: RegularExpression; match a query with queryParams; percent-encode anything else"
  by: crd
  in: *paths
  with: [value]
  when: >-
    self.value.matches(r"[^\w/.~!$&'()*+,;=:@%-]|%[[:xdigit:]]?([^[:xdigit:]]|$)") &&
    self.?type != optional.of('RegularExpression')
  at: value
  passes: {spec: {rules: [{matches: [{path: {value: /a%20b/@me}}]}]}}
  fails: {spec: {rules: [{matches: [{path: {type: PathPrefix, value: "/api/[0-9]+"}}]}]}}

- message: a rule that replaces a prefix must have a single match, of the type PathPrefix
  help: give each prefix a rule of its own, or use ReplaceFullPath
  by: crd
  in: [HTTPRoute.spec.rules.*]
  with: [matches, filters.*.urlRewrite|requestRedirect.path.replacePrefixMatch]
  when: size(self.matches) > 1 || self.matches[0].?path.?type.orValue('PathPrefix') != 'PathPrefix'
  at: matches
  passes:
    spec:
      rules:
      - matches: [{path: {value: /a}}]
        filters: [&rewrite {type: URLRewrite, urlRewrite: {path: {type: ReplacePrefixMatch, replacePrefixMatch: /}}}]
  fails: {spec: {rules: [{matches: [{path: {value: /a}}, {path: {value: /b}}], filters: [*rewrite]}]}}

- message: a filter's settings must be in the one field that is named after its type
  help: for example, the type URLRewrite takes urlRewrite; give each further filter an item of its own
  by: crd
  in: &filters [HTTPRoute|GRPCRoute.spec.rules.*.filters.*, HTTPRoute|GRPCRoute.spec.rules.*.backendRefs.*.filters.*]
  when: >-
    ['requestHeaderModifier', 'responseHeaderModifier', 'requestMirror', 'requestRedirect', 'urlRewrite', 'cors',
    'extensionRef'].exists(field, (field in self) != (field.lowerAscii() == self.type.lowerAscii()))
  at: type
  passes: {spec: {rules: [{filters: [*rewrite]}]}}
  fails: {spec: {rules: [{filters: [{type: URLRewrite, requestRedirect: {scheme: https}}]}]}}

- message: a list of filters can have this type only once
  help: merge the two filters into one
  by: crd
  in: *filters
  repeats: [type]
  when: self.type in ['RequestHeaderModifier', 'ResponseHeaderModifier', 'RequestRedirect', 'URLRewrite', 'CORS']
  at: type
  passes:
    spec:
      rules: [{filters: [&mirror {type: RequestMirror, requestMirror: {backendRef: {name: a, port: 80}}}, *mirror]}]
  fails: {spec: {rules: [{filters: [*rewrite, *rewrite]}]}}

- message: a request cannot be both redirected and rewritten
  help: keep one of the filters; a redirect can change the path and the host name itself
  by: crd
  in: [HTTPRoute.spec.rules.*.filters, HTTPRoute.spec.rules.*.backendRefs.*.filters]
  with: ["*.requestRedirect", "*.urlRewrite"]
  at: "*.urlRewrite"
  passes: {spec: {rules: [{filters: [*redirect]}, {filters: [*rewrite]}]}}
  fails: {spec: {rules: [{filters: [*redirect, *rewrite]}]}}

- message: the new path must be in the one field that is named after its type
  help: ReplaceFullPath takes replaceFullPath, and ReplacePrefixMatch takes replacePrefixMatch
  by: crd
  in:
  - HTTPRoute.spec.rules.*.filters.*.urlRewrite|requestRedirect.path
  - HTTPRoute.spec.rules.*.backendRefs.*.filters.*.urlRewrite|requestRedirect.path
  when: >-
    ['replaceFullPath', 'replacePrefixMatch'].exists(field,
    (field in self) != (field.lowerAscii() == self.type.lowerAscii()))
  at: type
  passes: {spec: {rules: [{filters: [*rewrite]}]}}
  fails:
    spec: {rules: [{filters: [{type: URLRewrite, urlRewrite: {path: {type: ReplaceFullPath, replacePrefixMatch: /}}}]}]}

- message: the timeout of a request to a backend is longer than that of the whole request
  help: shorten backendRequest, or lengthen request; 0s turns a timeout off
  by: crd
  in: [HTTPRoute.spec.rules.*.timeouts]
  with: [request, backendRequest]
  when: duration('0s') < duration(self.request) && duration(self.request) < duration(self.backendRequest)
  at: backendRequest
  passes: {spec: {rules: [{timeouts: {request: 0s, backendRequest: 1m}}]}}
  fails: {spec: {rules: [{timeouts: {request: 30s, backendRequest: 1m}}]}}

- message: the route names this parent already
  help: remove one of the two, or give each a sectionName of its own
  by: crd
  in: [HTTPRoute|GRPCRoute|TCPRoute|TLSRoute|UDPRoute.spec.parentRefs.*]
  repeats: [name, namespace]
  # The experimental channel also tells two references apart by their ports.
  when: >-
    earlier.exists(other, other.name == self.name && other.?namespace == self.?namespace &&
    other.?kind.orValue('Gateway') == self.?kind.orValue('Gateway') &&
    other.?group.orValue('gateway.networking.k8s.io') == self.?group.orValue('gateway.networking.k8s.io') &&
    (has(other.sectionName) != has(self.sectionName) ||
    other.?sectionName == self.?sectionName && !(has(other.port) && has(self.port) && other.port != self.port)))
  passes: {spec: {parentRefs: [{name: edge, sectionName: http}, {name: edge, sectionName: https}]}}
  fails: {spec: {parentRefs: [{name: edge}, {name: edge, sectionName: https}]}}

- message: a wildcard must be alone in its list
  help: remove the wildcard or the other items
  by: crd
  in: [HTTPRoute.spec.rules.*.filters.*.cors.allowOrigins|allowMethods]
  when: self != ['*'] && self.exists(item, item == '*')
  passes: {spec: {rules: [{filters: [{type: CORS, cors: {allowMethods: ["*"]}}]}]}}
  fails: {spec: {rules: [{filters: [{type: CORS, cors: {allowMethods: ["*", GET]}}]}]}}

- message: an Exact service or method must be a plain name
  help: "write shop.Orders as the service and List as the method; for a pattern, set type: RegularExpression"
  by: crd
  in: [GRPCRoute.spec.rules.*.matches.*.method]
  when: >-
    self.?type.orValue('Exact') == 'Exact' &&
    (self.?service.orValue('').matches(r'[^\w.]') || self.?method.orValue('').matches(r'\W'))
  passes: {spec: {rules: [{matches: [{method: {service: shop.Orders, method: List}}]}]}}
  fails: {spec: {rules: [{matches: [{method: {service: /shop.Orders/List}}]}]}}

- message: an HTTP, TCP or UDP listener cannot have tls
  help: remove tls, or make the protocol HTTPS or TLS
  by: crd
  in: &listeners [Gateway|ListenerSet.spec.listeners.*]
  with: [tls]
  when: self.protocol in ['HTTP', 'TCP', 'UDP']
  at: tls
  passes: {spec: {listeners: [{name: web, port: 443, protocol: HTTPS, tls: &tls {certificateRefs: [{name: web}]}}]}}
  fails: {spec: {listeners: [{name: web, port: 443, protocol: HTTP, tls: *tls}]}}

- message: an HTTPS listener cannot pass TLS through
  help: make the protocol TLS and attach a TLSRoute, or make the mode Terminate
  by: crd
  in: *listeners
  with: [tls.mode]
  when: self.protocol == 'HTTPS' && self.tls.mode == 'Passthrough'
  at: tls.mode
  passes: &passthrough {spec: {listeners: [{name: web, port: 443, protocol: TLS, tls: {mode: Passthrough}}]}}
  fails: {spec: {listeners: [{name: web, port: 443, protocol: HTTPS, tls: {mode: Passthrough}}]}}

- message: a listener that terminates TLS needs a certificate
  help: name its Secret in certificateRefs, or give your implementation's options
  by: crd
  in: [Gateway|ListenerSet.spec.listeners.*.tls]
  without: [certificateRefs]
  when: self.?mode.orValue('Terminate') == 'Terminate' && self.?options.orValue({}) == {}
  passes: *passthrough
  fails: {spec: {listeners: [{name: web, port: 443, protocol: HTTPS, tls: {mode: Terminate}}]}}

- message: a TCP or UDP listener cannot have a hostname
  help: remove it; only HTTP, HTTPS and TLS carry a host's name
  by: crd
  in: *listeners
  with: [hostname]
  when: self.protocol in ['TCP', 'UDP']
  at: hostname
  passes: {spec: {listeners: [{name: web, port: 80, protocol: HTTP, hostname: example.com}]}}
  fails: {spec: {listeners: [{name: db, port: 5432, protocol: TCP, hostname: example.com}]}}

- message: an earlier listener has the same port, protocol and hostname
  help: give each its own hostname, or merge them; one listener can have several certificates
  by: crd
  in: *listeners
  repeats: [port, protocol, hostname]
  passes:
    spec: {listeners: [&a {name: a, port: 80, protocol: HTTP}, {name: b, port: 80, protocol: HTTP, hostname: b.test}]}
  fails: {spec: {listeners: [*a, {name: b, port: 80, protocol: HTTP}]}}

- message: a GatewayClass cannot move to another controller
  help: make a class with a new name, or delete this one first
  by: crd
  in: [GatewayClass.spec.controllerName]
  changed: true
  passes: {spec: {description: the way in}}
  fails: {spec: {controllerName: example.com/other}}
