// Package apiserver returns the API server's errors and warnings for one object.
// With its subpackages, it is the only importer of k8s.io/kubernetes.
//
// An object takes the server's own path, in four steps with a file each:
//
//   - decode reads the nodes strictly into the Go type of their kind.
//   - mutate applies the defaults, mutating admission, and the strategy's preparation.
//   - validate runs the strategy's validation and collects its warnings.
//   - admit runs validating admission.
//
// A strategy is upstream's code for storing one kind. The steps learn about the
// cluster's other objects only through [Namespaces] and an [Admission].
//
// For an update, update.go first works out which object applying the manifest
// would produce, and sends that object through the same steps. merge.go simulates
// client-side and server-side apply, and size.go and serverside.go find what
// each of them refuses outright.
package apiserver
