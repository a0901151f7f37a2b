package crossref

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/kube/host"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

// generatedBy lists the objects that will exist because of an object, although they are not in the input.
func generatedBy(s *check.Subject) (all index.GeneratedObjects) {
	namespace := s.ScopedNamespace
	add := func(kind, name string) {
		all = append(all, index.GeneratedObject{Kind: kind, Namespace: namespace, Name: name})
	}
	namedAt := func(kind, path string) {
		yamlnode.Select(s.Node, strings.Split(path, "/"), func(n *yaml.Node) { add(kind, n.Value) })
	}
	secretsAt := func(path string) { namedAt("Secret", path) }
	hasCertificateIssuer := slices.ContainsFunc(yamlnode.Keys(s.Get("metadata", "annotations")), func(key string) bool {
		return strings.HasPrefix(key, "cert-manager.io/") || key == "kubernetes.io/tls-acme"
	})
	switch s.Kind {
	case "Certificate":
		secretsAt("spec/secretName")
	case "ExternalSecret", "ClusterExternalSecret":
		target := cmp.Or(s.Get("spec", "target"), s.Get("spec", "externalSecretSpec", "target"))
		name := cmp.Or(yamlnode.TextAt(target, "name"), yamlnode.TextAt(s.Node, "spec", "externalSecretName"), s.Name())
		add(cmp.Or(yamlnode.TextAt(target, "manifest", "kind"), "Secret"), name)
	case "SealedSecret":
		add("Secret", s.Name())
	case "Ingress", "Gateway":
		if hasCertificateIssuer {
			secretsAt("spec/tls/*/secretName")
			secretsAt("spec/listeners/*/tls/certificateRefs/*/name")
		}
	case "Service":
		for _, stage := range []string{"alpha", "beta"} {
			if name := s.Annotation("service." + stage + ".openshift.io/serving-cert-secret-name"); name != "" {
				add("Secret", name)
			}
		}
	case "StatefulSet":
		yamlnode.Select(s.Node, []string{"spec", "volumeClaimTemplates", "*", "metadata", "name"}, func(n *yaml.Node) {
			all = append(all, index.GeneratedObject{
				Kind:      "PersistentVolumeClaim",
				Namespace: namespace,
				Name:      n.Value + "-" + s.Name(),
				IsPrefix:  true,
			})
		})
	case "Cluster":
		namedAt("Service", "spec/managed/services/additional/*/serviceTemplate/metadata/name")
	case "ArtifactGenerator":
		namedAt("ExternalArtifact", "spec/artifacts/*/name")
	case "FluxInstance": // someone creates this Secret before Flux runs
		secretsAt("spec/sync/pullSecret")
	case "EnvoyProxy":
		namespace = "" // they go into Envoy Gateway's own namespace, which is not known
		namedAt("Service", "spec/provider/kubernetes/envoyService/name")
		namedAt("Deployment", "spec/provider/kubernetes/envoyDeployment/name")
	case "ServiceEntry":
		yamlnode.Select(s.Node, []string{"spec", "hosts", "*"}, func(host *yaml.Node) {
			name, _, _ := strings.Cut(host.Value, ".")
			all = append(all, index.GeneratedObject{Kind: "Service", Name: name, IsAlias: true})
		})
	case "ClusterPolicy", "Policy":
		yamlnode.Select(s.Node, []string{"spec", "rules", "*", "generate"}, func(rule *yaml.Node) {
			kind, name := yamlnode.TextAt(rule, "kind"), yamlnode.TextAt(rule, "name")
			all = append(all, index.GeneratedObject{Kind: kind, Name: name})
		})
	case "Role":
		addSelfCreated(s, add)
	case "Job", "CronJob":
		all = createdByCommand(s)
	case "Secret", "ConfigMap":
		if isReplicated(s) {
			add(s.Kind, s.Name())
		}
	}
	if len(all) > 0 && isReplicated(s) {
		for i := range all {
			all[i].Namespace = ""
		}
	}
	return slices.Concat(all, createdByOperator(s), earlierNames(s))
}

// earlierNames lists an object's names from before kustomize renamed it. References still use them while a plugin runs.
func earlierNames(s *check.Subject) (all index.GeneratedObjects) {
	for _, id := range host.PreviousIDs(s.Node) {
		earlier := id.Namespace
		if earlier == metav1.NamespaceDefault { // what kustomize writes for none
			earlier = ""
		}
		for _, namespace := range []string{s.ScopedNamespace, earlier} {
			all = append(all, index.GeneratedObject{Kind: s.Kind, Namespace: namespace, Name: id.Name, IsAlias: true})
		}
	}
	return all
}

// replicationAnnotations are the prefixes of the annotations that copy a Secret or ConfigMap to other namespaces.
var replicationAnnotations = []string{
	"reflector.v1.k8s.emberstack.com/reflection-auto",
	"replicator.v1.mittwald.de/replicate-to",
	"kubed.appscode.com/sync",
}

func isReplicated(s *check.Subject) bool {
	for _, annotations := range []*yaml.Node{
		s.Get("metadata", "annotations"), s.Get("spec", "secretTemplate", "annotations"),
		s.Get("spec", "template", "metadata", "annotations"),
		s.Get("spec", "target", "template", "metadata", "annotations"),
	} {
		for key := range yamlnode.Entries(annotations) {
			isPrefix := func(prefix string) bool { return strings.HasPrefix(key, prefix) }
			if slices.ContainsFunc(replicationAnnotations, isPrefix) {
				return true
			}
		}
	}
	return false
}

// createCommand matches a command that creates a Secret or a ConfigMap.
// Its first group is empty for a Secret, and its second is the object's name.
var createCommand = lazy.Regexp(`(?:--secret-name[= ]|\bcreate secret (?:generic|tls|docker-registry) |` +
	`\bcreate (configmap|cm) )["']?([a-z0-9.-]+)`)

// createdByCommand lists the objects that a job's command line creates, such as a webhook's certificate.
func createdByCommand(s *check.Subject) (all index.GeneratedObjects) {
	add := func(kind, name string) {
		all = append(all, index.GeneratedObject{
			Kind:      kind,
			Namespace: s.ScopedNamespace,
			Name:      name,
			IsPrefix:  name == index.AnyName,
		})
	}
	for _, template := range s.Templates() {
		for _, container := range template.Containers() {
			words := slices.Concat(textsIn(container.Node, "command/*"), textsIn(container.Node, "args/*"))
			line := strings.Join(words, " ")
			if strings.Contains(line, "certgen") { // Envoy Gateway, Contour and Cilium choose their own names
				add("Secret", index.AnyName)
			}
			if !strings.Contains(line, "create") && !strings.Contains(line, "secret") {
				continue
			}
			for _, match := range createCommand().FindAllStringSubmatch(line, -1) {
				if match[1] == "" {
					add("Secret", match[2])
				} else {
					add("ConfigMap", match[2])
				}
			}
		}
	}
	return all
}

// addSelfCreated adds the objects that a program creates for itself: its Role names them, and may create their kind.
func addSelfCreated(s *check.Subject, add func(kind, name string)) {
	lists := func(rule *yaml.Node, key, value string) bool { return slices.Contains(textsIn(rule, key+"/*"), value) }
	rules := yamlnode.Items(s.Get("rules"))
	for _, target := range []struct{ kind, resource string }{{"Secret", "secrets"}, {"ConfigMap", "configmaps"}} {
		creates := func(rule *yaml.Node) bool {
			return lists(rule, "resources", target.resource) && lists(rule, "verbs", "create")
		}
		if !slices.ContainsFunc(rules, creates) {
			continue
		}
		for _, rule := range rules {
			if lists(rule, "resources", target.resource) {
				yamlnode.Select(rule, []string{"resourceNames", "*"}, func(n *yaml.Node) { add(target.kind, n.Value) })
			}
		}
	}
}
