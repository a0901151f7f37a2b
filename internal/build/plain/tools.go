package plain

import (
	"bytes"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// toolGroups are the API groups of files that look like objects, but are read by a program and never sent to a cluster.
var toolGroups = []string{
	// Kubernetes' own components and tools
	"apiserver.config.k8s.io", "apiserver.k8s.io", "audit.k8s.io", "kubeadm.k8s.io", "kubelet.config.k8s.io",
	"kubeproxy.config.k8s.io", "kubescheduler.config.k8s.io", "kubectl.config.k8s.io", "kind.x-k8s.io",
	// Other tools
	"builtin", "skaffold", "backstage.io", "scaffolder.backstage.io", "eksctl.io", "k3d.io", "k0sctl.k0sproject.io",
	"ctlptl.dev", "cli.kyverno.io", "chainsaw.kyverno.io", "kuttl.dev", "test.gatekeeper.sh",
	"krew.googlecontainertools.github.com", "meta.pkg.crossplane.io", "deploy.cloud.google.com", "score.dev",
	"tanka.dev", "scorecard.operatorframework.io", "kbld.k14s.io", "vendir.k14s.io",
}

var yttDirective = lazy.Regexp(`(?m)(^|\s)#@ ?(load\(|data[/.]values|overlay/|def |if |for )`)

// isYTT reports whether a file has a ytt directive as a comment.
// A directive inside a value, such as a ConfigMap's, is only text.
func isYTT(source *yamltext.Source) bool {
	if !bytes.Contains(source.Text, []byte("#@")) {
		return false
	}
	directives := len(yttDirective().FindAllIndex(source.Text, -1))
	for _, document := range source.Documents() {
		if directives == 0 {
			break
		}
		yamlnode.Walk(document.Parse().Original(), func(_ string, n *yaml.Node) bool {
			directives -= len(yttDirective().FindAllStringIndex(n.Value, -1))
			return true
		})
	}
	return directives > 0
}

// jsonAPIGroup matches the API group of a JSON object whose first key, or first after kind, is apiVersion.
var jsonAPIGroup = lazy.Regexp(`^\{\s*(?:"kind"\s*:\s*"\w*"\s*,\s*)?"apiVersion"\s*:\s*"([^"/]*)`)

// isForTool reports whether text has nothing but some tool's configuration.
func isForTool(text []byte) bool {
	if json := bytes.TrimSpace(text); bytes.HasPrefix(json, []byte("{")) {
		first := jsonAPIGroup().FindSubmatch(json)
		return first != nil && slices.Contains(toolGroups, string(first[1]))
	}
	found := false
	for line := range bytes.Lines(text) {
		if value, ok := bytes.CutPrefix(line, []byte("apiVersion:")); ok {
			group, _, _ := strings.Cut(strings.Trim(string(value), " \t\r\n\"'"), "/")
			found = slices.Contains(toolGroups, group)
			if !found {
				return false
			}
		}
	}
	return found
}
