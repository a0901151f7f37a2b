package settings

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/check"
)

// defaultFilters are the chart's default resourceFilters, as far as they concern objects that users deploy.
const defaultFilters = "[*/*,kube-system,*] [*/*,kube-public,*] [*/*,kube-node-lease,*]" +
	"[Event,*,*] [Node,*,*] [APIService,*,*] [Binding,*,*] [ReplicaSet,*,*]" +
	"[ClusterRole,*,kyverno:*-controller*] [ClusterRoleBinding,*,kyverno:*-controller]"

// chartValues are the values of Kyverno's chart that keep more requests away from the policies.
type chartValues struct {
	NamespaceOverride string
	Config            struct {
		ResourceFilters, ResourceFiltersInclude, ResourceFiltersIncludeNamespaces []string
		ExcludeUsernames, ExcludeGroups                                           []string
		Webhooks, MatchConditions                                                 json.RawMessage
	}
}

// findRelease returns the namespace and the values with which a HelmRelease or an Application installs Kyverno's chart.
func findRelease(v *check.View) (namespace string, values *yaml.Node) {
	for _, e := range mentioning(v, deployer.HelmRelease) {
		spec := e.Object().Get("spec")
		chart := yamlnode.TextAt(spec, "chart", "spec", "chart")
		// A release with a chartRef does not name its chart, so its own name and the reference's name count.
		isNamedAfterChart := e.Name == defaultName || yamlnode.TextAt(spec, "chartRef", "name") == defaultName
		if chart == defaultName || chart == "" && isNamedAfterChart {
			return cmp.Or(yamlnode.TextAt(spec, "targetNamespace"), e.KnownNamespace()), yamlnode.Get(spec, "values")
		}
	}
	for _, e := range mentioning(v, deployer.Application) {
		spec := e.Object().Get("spec")
		sources := yamlnode.Items(yamlnode.Get(spec, "sources"))
		for _, source := range append([]*yaml.Node{yamlnode.Get(spec, "source")}, sources...) {
			if yamlnode.TextAt(source, "chart") == defaultName {
				values = cmp.Or(yamlnode.Get(source, "helm", "valuesObject"), yamlnode.Get(source, "helm", "values"))
				return yamlnode.TextAt(spec, "destination", "namespace"), values
			}
		}
	}
	return "", nil
}

// chartConfig returns the data that Kyverno's chart would put into its ConfigMap, for a chart that is not rendered.
// given is the release's values: a mapping, a YAML text or nil.
func chartConfig(namespace string, given *yaml.Node) map[string]string {
	text := []byte(yamlnode.Text(given))
	if yamlnode.IsMapping(given) {
		text = yamlnode.AppendJSON(nil, given)
	}
	var values chartValues
	_ = kubeyaml.Unmarshal(text, &values) // what cannot be read keeps its default
	config := &values.Config
	filters := slices.Concat([]string{defaultFilters}, config.ResourceFilters, config.ResourceFiltersInclude)
	own := cmp.Or(values.NamespaceOverride, namespace, defaultName)
	for _, name := range append(config.ResourceFiltersIncludeNamespaces, own) {
		filters = append(filters, "[*/*,"+name+",*]")
	}
	return map[string]string{
		"resourceFilters":  strings.Join(filters, " "),
		"excludeUsernames": strings.Join(config.ExcludeUsernames, ","),
		"excludeGroups":    strings.Join(config.ExcludeGroups, ","),
		"webhooks":         string(config.Webhooks),
		"matchConditions":  string(config.MatchConditions),
	}
}
