# The whole repository is linted, since a change in one file can break a reference in another.
# The hooks run for every commit, since no filter on file names sees a deletion, and a build may read any file.
- id: slipway
  name: slipway lint
  description: Lint Kubernetes manifests. pre-commit builds Slipway the first time.
  language: golang
  entry: slipway lint .
  always_run: true
  pass_filenames: false
- id: slipway-system
  name: slipway lint
  description: Lint Kubernetes manifests with the slipway on PATH.
  language: system
  entry: slipway lint .
  always_run: true
  pass_filenames: false
