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

// Settings must not be changed.
type Settings struct {
	// Config is the data of Kyverno's ConfigMap. If that is not at hand, it is what the chart would give.
	Config map[string]string

	ignoresExceptions  bool
	exceptionNamespace string
}

// usual is what Kyverno's chart calls its namespace, its ConfigMap and the container that serves the webhooks.
const usual = "kyverno"

var deployments = schema.GroupKind{Group: "apps", Kind: "Deployment"}

// Of gives a cluster's settings. Without Kyverno's Deployment, every exception is taken to hold.
var Of = check.PerCluster(func(v *check.View) *Settings {
	s := &Settings{}
	namespace, values := findRelease(v)
	isConfig := looksLikeConfig
	for _, e := range mentioning(v, deployments) {
		if container := admissionController(e); container != nil {
			namespace = e.KnownNamespace()
			s.readFlags(yamlnode.Texts(container)) // be they in command or in args
			name := cmp.Or(yamlnode.TextAt(named(container, "env", "INIT_CONFIG"), "value"), usual)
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

// AllowsExceptionsIn reports whether Kyverno heeds the PolicyExceptions of a namespace, which may be open.
func (s *Settings) AllowsExceptionsIn(namespace string) bool {
	isAllowed := namespace == "" || slices.Contains([]string{"", "*", namespace}, s.exceptionNamespace)
	return isAllowed && !s.ignoresExceptions
}

// readFlags takes a value that is not filled in to allow exceptions.
func (s *Settings) readFlags(args []string) {
	s.ignoresExceptions, s.exceptionNamespace = true, ""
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

// mentioning gives the objects of a kind that the cluster will have, and that have Kyverno's name in them.
func mentioning(v *check.View, kind schema.GroupKind) []*index.Entry {
	return slices.DeleteFunc(slices.Clone(v.Search(kind, usual)), func(e *index.Entry) bool {
		return v.Get(kind, e.StoredNamespace(), e.Name) != e
	})
}

// admissionController gives the container that serves Kyverno's webhooks, if a Deployment has it.
func admissionController(e *index.Entry) *yaml.Node {
	container := named(e.Object().Get("spec", "template", "spec"), "containers", usual)
	if e.Unfinished() || !strings.Contains(yamlnode.TextAt(container, "image"), usual) {
		return nil
	}
	return container
}

func named(parent *yaml.Node, list, name string) *yaml.Node {
	for _, item := range yamlnode.Items(yamlnode.Get(parent, list)) {
		if yamlnode.TextAt(item, "name") == name {
			return item
		}
	}
	return nil
}

// looksLikeConfig tells Kyverno's ConfigMap from others of its name, such as that with the values for its chart.
func looksLikeConfig(e *index.Entry) bool {
	has := func(key string) bool { return e.Object().Get("data", key) != nil }
	return strings.Contains(e.Name+" "+e.KnownNamespace(), usual) &&
		slices.ContainsFunc([]string{"resourceFilters", "webhooks", "excludeGroups", "matchConditions"}, has)
}
