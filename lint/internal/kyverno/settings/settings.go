// Package settings reads how a cluster's Kyverno is set up, from its Deployment, its ConfigMap or its values.
package settings

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/kube/reftable"
	"github.com/slipway-krm/slipway/internal/text/placeholder"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

// Settings is the configuration of a cluster's Kyverno. It must not be changed.
type Settings struct {
	// Config is the data of Kyverno's ConfigMap. If the input has none, it is what the chart would generate.
	Config map[string]string

	ignoresExceptions  bool
	exceptionNamespace string
}

// defaultName is what Kyverno's chart calls its namespace, its ConfigMap and the container that serves the webhooks.
const defaultName = "kyverno"

var deployments = schema.GroupKind{Group: "apps", Kind: "Deployment"}

// Of returns a cluster's settings. Without Kyverno's Deployment, all exceptions are assumed to be enabled.
var Of = check.PerCluster(func(v *check.View) *Settings {
	s := &Settings{}
	namespace, values := findRelease(v)
	isConfig := looksLikeConfig
	for _, e := range mentioning(v, deployments) {
		if container := admissionController(e); container != nil {
			namespace = e.KnownNamespace()
			s.readFlags(yamlnode.Texts(container)) // The flags may be in command or in args.
			name := cmp.Or(yamlnode.TextAt(findNamed(container, "env", "INIT_CONFIG"), "value"), defaultName)
			isConfig = func(c *index.Entry) bool { return c.Name == name && c.StoredNamespace() == e.StoredNamespace() }
		}
	}
	s.Config = chartConfig(namespace, values)
	for _, e := range mentioning(v, reftable.ConfigMap) {
		if isConfig(e) {
			s.Config = yamlnode.Strings(e.Object().Get("data"))
		}
	}
	return s
})

// AllowsExceptionsIn reports whether Kyverno honours the PolicyExceptions of a namespace.
// An empty namespace is one that the manifest leaves open.
func (s *Settings) AllowsExceptionsIn(namespace string) bool {
	isAllowed := namespace == "" || slices.Contains([]string{"", "*", namespace}, s.exceptionNamespace)
	return isAllowed && !s.ignoresExceptions
}

// readFlags reads the flags that enable exceptions. A value with a placeholder is assumed to allow them.
func (s *Settings) readFlags(args []string) {
	s.ignoresExceptions = true
	s.exceptionNamespace = ""
	for i, arg := range args {
		name, value, hasValue := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		switch {
		case name == "enablePolicyException":
			isEnabled, err := strconv.ParseBool(value)
			s.ignoresExceptions = err == nil && !isEnabled
		case name == "exceptionNamespace" && hasValue:
			s.exceptionNamespace = value
		case name == "exceptionNamespace" && i+1 < len(args):
			s.exceptionNamespace = args[i+1]
		}
	}
	if placeholder.In(s.exceptionNamespace, placeholder.Any) {
		s.exceptionNamespace = ""
	}
}

// mentioning returns the objects of a kind that the cluster will have, and whose text mentions Kyverno.
func mentioning(v *check.View, kind schema.GroupKind) []*index.Entry {
	return slices.DeleteFunc(slices.Clone(v.Search(kind, defaultName)), func(e *index.Entry) bool {
		return v.Get(kind, e.StoredNamespace(), e.Name) != e
	})
}

// admissionController returns the container of a Deployment that serves Kyverno's webhooks, or nil.
func admissionController(e *index.Entry) *yaml.Node {
	container := findNamed(e.Object().Get("spec", "template", "spec"), "containers", defaultName)
	if e.Unfinished() || !strings.Contains(yamlnode.TextAt(container, "image"), defaultName) {
		return nil
	}
	return container
}

func findNamed(parent *yaml.Node, list, name string) *yaml.Node {
	for _, item := range yamlnode.Items(yamlnode.Get(parent, list)) {
		if yamlnode.TextAt(item, "name") == name {
			return item
		}
	}
	return nil
}

// looksLikeConfig reports whether a ConfigMap is Kyverno's own. Others may have its name too, such as one with the
// values for its chart.
func looksLikeConfig(e *index.Entry) bool {
	has := func(key string) bool { return e.Object().Get("data", key) != nil }
	return strings.Contains(e.Name+" "+e.KnownNamespace(), defaultName) &&
		slices.ContainsFunc([]string{"resourceFilters", "webhooks", "excludeGroups", "matchConditions"}, has)
}
