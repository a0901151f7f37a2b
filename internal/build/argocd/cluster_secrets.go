package argocd

import (
	"cmp"
	"encoding/base64"
	"maps"
	"slices"
	"strings"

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

// secretKinds lists Secret and the kinds that operators make Secrets from, each with the path of the Secret's template.
var secretKinds = []struct {
	schema.GroupKind
	template []string
}{
	{schema.GroupKind{Group: "external-secrets.io", Kind: "ExternalSecret"}, []string{"spec", "target", "template"}},
	{schema.GroupKind{Group: "bitnami.com", Kind: "SealedSecret"}, []string{"spec", "template"}},
	{schema.GroupKind{Kind: "Secret"}, nil},
}

// clusterSecret is a Secret that registers a cluster, or an object from which an operator makes one.
type clusterSecret struct {
	gitops.Object
	// template has the Secret's metadata and data. In a Secret it is the whole object.
	template *yaml.Node
}

func (c clusterSecret) isMadeLater() bool { return c.template != c.Node }

// metadata returns the Secret's labels or annotations. An ExternalSecret without a template passes on its own.
func (c clusterSecret) metadata(key string) *yaml.Node {
	if c.template == nil && c.Kind == "ExternalSecret" {
		return c.Get("metadata", key)
	}
	return yamlnode.Get(c.template, "metadata", key)
}

func (c clusterSecret) labels() map[string]string { return yamlnode.Strings(c.metadata("labels")) }

// isUnknown reports whether a string of the Secret gets its value only later.
func (c clusterSecret) isUnknown(text string) bool {
	return c.HasPlaceholder(text) || c.isMadeLater() && strings.Contains(text, "{{")
}

// value returns the text that the Secret has under a key, once the API server has stored it.
func (c clusterSecret) value(key string) (text string, isKnown bool) {
	text = yamlnode.TextAt(c.template, "data", key)
	if c.isMadeLater() {
		return text, text != "" && !c.isUnknown(text)
	}
	if plain := c.Get("stringData", key); plain != nil {
		text = yamlnode.Text(plain)
	} else if decoded, err := base64.StdEncoding.DecodeString(text); err == nil {
		text = string(decoded)
	}
	return text, !c.isUnknown(text)
}

// secretsAmong lists the cluster Secrets among the objects that a look-up finds.
func secretsAmong(find func(kind schema.GroupKind, text string) []gitops.Object) (secrets []clusterSecret) {
	for _, kind := range secretKinds {
		for _, o := range find(kind.GroupKind, secretTypeLabel) {
			secret := clusterSecret{Object: o, template: o.Get(kind.template...)}
			if secret.labels()[secretTypeLabel] == clusterSecretType {
				secrets = append(secrets, secret)
			}
		}
	}
	return secrets
}

// clusterSecrets lists the cluster Secrets that a set sees: those of its own cluster, or else those in plain files.
// A kustomization that the cluster does not reach is taken to belong to another Argo CD.
func clusterSecrets(cluster *gitops.Cluster, set gitops.Object) []clusterSecret {
	isElsewhere := func(c clusterSecret) bool { return c.Unit.Cluster != set.Unit.Cluster }
	secrets := slices.DeleteFunc(secretsAmong(cluster.AllMentioning), isElsewhere)
	if len(secrets) == 0 {
		secrets = secretsAmong(cluster.PlainMentioning)
	}
	// The Secrets are in Argo CD's namespace, which is usually the set's too.
	beside := slices.DeleteFunc(slices.Clone(secrets), func(c clusterSecret) bool {
		return c.Namespace() != "" && c.Namespace() != set.Namespace()
	})
	if len(beside) > 0 {
		secrets = beside
	}
	// A Secret as a controller builds it comes after the same one as it was written.
	byName := map[string]clusterSecret{}
	for _, secret := range secrets {
		byName[secret.Name()] = secret
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b clusterSecret) int {
		return cmp.Compare(a.Name(), b.Name())
	})
}

// parametersOfSecret returns a cluster's parameters. It takes only what Argo CD passes to templates,
// and so never the credentials under config.
func (s *set) parametersOfSecret(secret clusterSecret) *yaml.Node {
	placeholder := func(parameter string) string {
		return unknown(s.register(stubCluster{name: yamlnode.NewString(secret.Name())}), parameter)
	}
	parameters := yamlnode.NewMapping()
	add := func(key, text string) { yamlnode.Put(parameters, key, yamlnode.NewString(text)) }
	for _, key := range []string{"name", "server", "project"} {
		text, isKnown := secret.value(key)
		text = cache.WithoutCredentials(text)
		normalized := normalize(text)
		if !isKnown {
			text = placeholder(key)
			normalized = placeholder("nameNormalized")
		}
		add(key, text)
		if key == "name" {
			add("nameNormalized", normalized)
		}
	}
	locateName := func(*yaml.Node) finding.Location { return secret.LocationOf(secret.Get("metadata", "name")) }
	s.WithOrigin(parameters, locateName)
	metadata := yamlnode.NewMapping()
	for _, field := range []string{"labels", "annotations"} {
		entries := s.WithOrigin(secret.metadata(field), secret.LocationOf)
		entries = s.Without(entries, corev1.LastAppliedConfigAnnotation) // it repeats the credentials
		for _, key := range yamlnode.Keys(entries) {
			if written := yamlnode.Get(entries, key); secret.isMadeLater() && secret.isUnknown(written.Value) {
				value := s.MadeFrom(written, yamlnode.NewString(placeholder("metadata."+field+"."+key)))
				entries = s.With(entries, key, value)
			}
		}
		if !yamlnode.IsEmpty(entries) {
			yamlnode.Put(metadata, field, entries)
		}
	}
	return yamlnode.Put(parameters, "metadata", metadata)
}
