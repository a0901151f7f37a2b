version: "2"
run:
  build-tags: [e2e, parity, bench]
linters:
  default: standard
  enable:
  - bidichk
  - copyloopvar
  - durationcheck
  - errorlint
  - lll
  - nolintlint
  - unconvert
  - usestdlibvars
  settings:
    lll: {line-length: 120, tab-width: 4}
  exclusions:
    rules:
    # Users' kustomizations still have the fields that kustomize has deprecated.
    - {path: internal/build/kustomize/, linters: [staticcheck], text: SA1019}
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
