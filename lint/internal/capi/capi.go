// Package capi checks a Cluster API Cluster's topology variables against its ClusterClass.
package capi

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

const group = "cluster.x-k8s.io"

var (
	invalid = &finding.Rule{
		Name: "capi/invalid", Severity: finding.Error,
		Reason: "Cluster API refuses a Cluster whose topology names no class, " +
			"or whose variables repeat, are undefined, are missing or break their schema.",
		Remedy: "Correct the variable, or its definition in the ClusterClass.",
	}
	unverified = &finding.Rule{
		Name: "capi/unverified", Severity: finding.Warning,
		Reason: "The variables cannot be judged for certain: " +
			"the ClusterClass is absent, is not ready, or takes definitions from an extension.",
		Remedy: "Give the ClusterClass with --existing, as the cluster has it, status included.",
	}
	ignoredField = &finding.Rule{
		Name: "capi/definition-from", Severity: finding.Warning,
		Reason: "Cluster API discards a variable's definitionFrom.",
		Remedy: "Remove it.",
	}
)

// Family checks Cluster API's Clusters.
var Family = check.Family{Rules: []*finding.Rule{invalid, unverified, ignoredField}, Check: checkCluster}

// classes caches each ClusterClass, since many Clusters use one.
var classes = check.Derive(func(_ *check.View, e *index.Entry) *class { return readClass(e.Object()) })

var topologyPath = field.NewPath("spec", "topology")

func checkCluster(s *check.Subject) {
	topology := s.Get("spec", "topology")
	if !s.Is(group, "Cluster") || !yamlnode.IsMapping(topology) {
		return
	}
	lists := variableLists(topology)
	for _, list := range lists {
		s.ReportErrors(invalid, list.repeats())
		for _, variable := range list.variables {
			if from := yamlnode.Get(variable, "definitionFrom"); yamlnode.Text(from) != "" && s.Version == "v1beta1" {
				s.Report(ignoredField, from, "definitionFrom is ignored")
			}
		}
	}
	class, reference := classOf(s, topology)
	if class == nil {
		return
	}
	rule := invalid
	if class.incomplete {
		rule = unverified
		const message = "the ClusterClass takes variables from an extension and has no current status, " +
			"so faults in them are only warnings"
		s.Report(unverified, reference, message)
	}
	var before []variableList
	if s.Previous() != nil && yamlnode.IsMapping(s.Previous().Get("spec", "topology")) {
		before = variableLists(s.Previous().Get("spec", "topology"))
	}
	for i, list := range lists {
		var old variableList
		if j := slices.IndexFunc(before, func(l variableList) bool { return l.owner == list.owner }); j >= 0 {
			old = before[j]
		}
		s.ReportErrors(rule, class.validate(list, old, i == 0))
	}
	// In a live Cluster, a variable that the manifest leaves out may be one that the cluster wrote and keeps.
	if before != nil && s.Previous().Get("metadata", "uid") == nil {
		s.ReportErrors(rule, class.validateRemovals(lists[0], before[0]))
	}
}

// classOf returns a Cluster's class and the field that names it.
// If the variables cannot be judged, it reports the reason and returns nil.
func classOf(s *check.Subject, topology *yaml.Node) (_ *class, reference *yaml.Node) {
	var path *field.Path
	var name, namespace string
	if s.Version == "v1beta1" {
		reference = yamlnode.Get(topology, "class")
		path = topologyPath.Child("class")
		name = yamlnode.Text(reference)
		namespace = yamlnode.TextAt(topology, "classNamespace")
	} else {
		reference = yamlnode.Get(topology, "classRef")
		path = topologyPath.Child("classRef", "name")
		name = yamlnode.TextAt(reference, "name")
		namespace = yamlnode.TextAt(reference, "namespace")
	}
	if name == "" {
		s.ReportErrors(invalid, field.ErrorList{field.Required(path, "a topology needs a ClusterClass")})
		return nil, nil
	}
	namespace = cmp.Or(namespace, s.StoredNamespace)
	entry := s.Cluster.Get(schema.GroupKind{Group: group, Kind: "ClusterClass"}, namespace, name)
	if entry == nil {
		const message = "ClusterClass %s/%s is not in the input, so the variables were not checked"
		f := s.Finding(unverified, reference, message, namespace, name)
		s.Add(f.WithHelp("give it with --existing").WithMissingInput(name, finding.GiveClasses))
		return nil, nil
	}
	found := classes(s.Cluster, entry)
	if found.notReady {
		const message = "the variables of ClusterClass %s conflict or are not ready, " +
			"so the Cluster is admitted but cannot be reconciled"
		s.Report(unverified, reference, message, name)
		return nil, nil
	}
	return found, reference
}
