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

// provisionsOf lists what will exist because of an object, although it is not in the input.
func provisionsOf(s *check.Subject) (all index.Provisions) {
	namespace := s.ScopedNamespace
	add := func(kind, name string) {
		all = append(all, index.Provision{Kind: kind, Namespace: namespace, Name: name})
	}
	namedAt := func(kind, path string) {
		yamlnode.Select(s.Node, strings.Split(path, "/"), func(n *yaml.Node) { add(kind, n.Value) })
	}
	secretsAt := func(path string) { namedAt("Secret", path) }
	issued := slices.ContainsFunc(yamlnode.Keys(s.Get("metadata", "annotations")), func(key string) bool {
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
		if issued {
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
			start := n.Value + "-" + s.Name()
			claims := index.Provision{Kind: "PersistentVolumeClaim", Namespace: namespace, Name: start, IsPrefix: true}
			all = append(all, claims)
		})
	case "Cluster":
		namedAt("Service", "spec/managed/services/additional/*/serviceTemplate/metadata/name")
	case "ArtifactGenerator":
		namedAt("ExternalArtifact", "spec/artifacts/*/name")
	case "FluxInstance": // it is given this Secret before Flux runs
		secretsAt("spec/sync/pullSecret")
	case "EnvoyProxy":
		namespace = "" // that of Envoy Gateway itself
		namedAt("Service", "spec/provider/kubernetes/envoyService/name")
		namedAt("Deployment", "spec/provider/kubernetes/envoyDeployment/name")
	case "ServiceEntry":
		yamlnode.Select(s.Node, []string{"spec", "hosts", "*"}, func(host *yaml.Node) {
			name, _, _ := strings.Cut(host.Value, ".")
			all = append(all, index.Provision{Kind: "Service", Name: name, IsAlias: true})
		})
	case "ClusterPolicy", "Policy":
		yamlnode.Select(s.Node, []string{"spec", "rules", "*", "generate"}, func(made *yaml.Node) {
			all = append(all, index.Provision{Kind: yamlnode.TextAt(made, "kind"), Name: yamlnode.TextAt(made, "name")})
		})
	case "Role":
		selfMade(s, add)
	case "Job", "CronJob":
		all = madeByCommand(s)
	case "Secret", "ConfigMap":
		if isCopied(s) {
			add(s.Kind, s.Name())
		}
	}
	if len(all) > 0 && isCopied(s) {
		for i := range all {
			all[i].Namespace = ""
		}
	}
	return slices.Concat(all, madeByOperator(s), earlierNames(s, s.ScopedNamespace))
}

// earlierNames has those from before kustomize's renames, which references still use while it runs a plugin.
func earlierNames(s *check.Subject, namespace string) (all index.Provisions) {
	for _, id := range host.PreviousIDs(s.Node) {
		name, earlier := id.Name, id.Namespace
		if earlier == metav1.NamespaceDefault { // what kustomize writes for none
			earlier = ""
		}
		for _, in := range []string{namespace, earlier} {
			all = append(all, index.Provision{Kind: s.Kind, Namespace: in, Name: name, IsAlias: true})
		}
	}
	return all
}

// copiers are the starts of the annotations that have a Secret or ConfigMap copied to other namespaces.
var copiers = []string{
	"reflector.v1.k8s.emberstack.com/reflection-auto",
	"replicator.v1.mittwald.de/replicate-to",
	"kubed.appscode.com/sync",
}

func isCopied(s *check.Subject) bool {
	for _, annotations := range []*yaml.Node{
		s.Get("metadata", "annotations"), s.Get("spec", "secretTemplate", "annotations"),
		s.Get("spec", "template", "metadata", "annotations"),
		s.Get("spec", "target", "template", "metadata", "annotations"),
	} {
		for key := range yamlnode.Entries(annotations) {
			if slices.ContainsFunc(copiers, func(start string) bool { return strings.HasPrefix(key, start) }) {
				return true
			}
		}
	}
	return false
}

var creation = lazy.Regexp(`(?:--secret-name[= ]|\bcreate secret (?:generic|tls|docker-registry) |` +
	`\bcreate (configmap|cm) )["']?([a-z0-9.-]+)`)

// madeByCommand finds what a job's command line says that it makes, as those that issue a webhook's certificate do.
func madeByCommand(s *check.Subject) (all index.Provisions) {
	add := func(kind, name string) {
		isPrefix := name == index.AnyName
		all = append(all, index.Provision{Kind: kind, Namespace: s.ScopedNamespace, Name: name, IsPrefix: isPrefix})
	}
	for _, template := range s.Templates() {
		for _, container := range template.Containers() {
			words := slices.Concat(textsIn(container.Node, "command/*"), textsIn(container.Node, "args/*"))
			line := strings.Join(words, " ")
			if strings.Contains(line, "certgen") { // that of Envoy Gateway, Contour or Cilium chooses its own names
				add("Secret", index.AnyName)
			}
			if !strings.Contains(line, "create") && !strings.Contains(line, "secret") {
				continue
			}
			for _, match := range creation().FindAllStringSubmatch(line, -1) {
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

// selfMade finds the objects that a program makes for itself: its Role names them, and may create their kind.
func selfMade(s *check.Subject, add func(kind, name string)) {
	lists := func(rule *yaml.Node, key, value string) bool { return slices.Contains(textsIn(rule, key+"/*"), value) }
	rules := yamlnode.Items(s.Get("rules"))
	for _, kind := range [][2]string{{"Secret", "secrets"}, {"ConfigMap", "configmaps"}} {
		creates := func(rule *yaml.Node) bool {
			return lists(rule, "resources", kind[1]) && lists(rule, "verbs", "create")
		}
		if !slices.ContainsFunc(rules, creates) {
			continue
		}
		for _, rule := range rules {
			if lists(rule, "resources", kind[1]) {
				yamlnode.Select(rule, []string{"resourceNames", "*"}, func(n *yaml.Node) { add(kind[0], n.Value) })
			}
		}
	}
}
