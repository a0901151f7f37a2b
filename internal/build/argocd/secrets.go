package argocd

import (
	"encoding/base64"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/build/cache"
	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// A Secret with this label and value registers a cluster with Argo CD.
const (
	secretTypeLabel   = "argocd.argoproj.io/secret-type"
	clusterSecretType = "cluster"
)

// clusterSecrets lists the Secrets that register clusters for a set: those of its own cluster, or else those in plain files.
// A kustomization that the cluster does not reach is taken to be another Argo CD's.
func clusterSecrets(cluster *gitops.Cluster, set gitops.Object) []gitops.Object {
	kind := schema.GroupKind{Kind: "Secret"}
	isOther := func(o gitops.Object) bool { return o.Labels()[secretTypeLabel] != clusterSecretType }
	secrets := slices.DeleteFunc(cluster.AllMentioning(kind, secretTypeLabel), func(o gitops.Object) bool {
		return isOther(o) || o.Unit.Cluster != set.Unit.Cluster
	})
	if len(secrets) == 0 {
		secrets = slices.DeleteFunc(cluster.PlainMentioning(kind, secretTypeLabel), isOther)
	}
	// They lie in Argo CD's namespace, which is most often the set's too.
	beside := slices.DeleteFunc(slices.Clone(secrets), func(o gitops.Object) bool {
		return o.Namespace() != "" && o.Namespace() != set.Namespace()
	})
	if len(beside) > 0 {
		secrets = beside
	}
	// A Secret as a controller builds it comes after the same one as it was written.
	byName := map[string]gitops.Object{}
	for _, secret := range secrets {
		byName[secret.Name()] = secret
	}
	secrets = nil
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		secrets = append(secrets, byName[name])
	}
	return secrets
}

// parametersOfSecret takes only what Argo CD hands to templates, and so never the credentials under config.
func (s *set) parametersOfSecret(secret gitops.Object) *yaml.Node {
	parameters := yamlnode.NewMapping()
	add := func(key, text string) { yamlnode.Put(parameters, key, yamlnode.NewString(text)) }
	for _, key := range []string{"name", "server", "project"} {
		text := cache.WithoutCredentials(valueIn(secret, key))
		normalized := normalize(text)
		if secret.IsUnfilled(text) {
			alias := s.register(standIn{name: yamlnode.NewString(secret.Name())})
			text = unknown(alias, key)
			normalized = unknown(alias, "nameNormalized")
		}
		add(key, text)
		if key == "name" {
			add("nameNormalized", normalized)
		}
	}
	s.Adopt(parameters, func(*yaml.Node) finding.Place { return secret.PlaceOf(secret.Get("metadata", "name")) })
	metadata := yamlnode.NewMapping()
	for _, key := range []string{"labels", "annotations"} {
		written := s.Adopt(secret.Get("metadata", key), secret.PlaceOf)
		// kubectl's annotation repeats the credentials.
		if entries := s.Without(written, corev1.LastAppliedConfigAnnotation); !yamlnode.IsEmpty(entries) {
			yamlnode.Put(metadata, key, entries)
		}
	}
	return yamlnode.Put(parameters, "metadata", metadata)
}

// valueIn is the text that a Secret has under a key, once the server has stored it.
func valueIn(secret gitops.Object, key string) string {
	if plain := secret.Get("stringData", key); plain != nil {
		return yamlnode.Text(plain)
	}
	text := yamlnode.Text(secret.Get("data", key))
	if decoded, err := base64.StdEncoding.DecodeString(text); err == nil {
		return string(decoded)
	}
	return text
}
