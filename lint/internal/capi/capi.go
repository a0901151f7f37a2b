// Package capi checks a Cluster API Cluster's topology variables against its ClusterClass.
package capi

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

const group = "cluster.x-k8s.io"

var (
	invalid = &finding.Rule{
		Name: "capi/invalid", Severity: finding.Error,
		Reason: "Cluster API refuses a Cluster whose topology names no class, or whose variables repeat, are undefined, are missing or break their schema.",
		Remedy: "Correct the variable, or its definition in the ClusterClass.",
	}
	unverified = &finding.Rule{
		Name: "capi/unverified", Severity: finding.Warning,
		Reason: "The variables cannot be judged for certain: the ClusterClass is absent, is not ready, or takes definitions from an extension.",
		Remedy: "Give the ClusterClass with --existing, as the cluster has it, status included.",
	}
	ignoredField = &finding.Rule{
		Name: "capi/definition-from", Severity: finding.Warning,
		Reason: "Cluster API discards a variable's definitionFrom.",
		Remedy: "Remove it.",
	}
)

// Family is the Cluster API rule pack.
var Family = check.Family{Rules: []*finding.Rule{invalid, unverified, ignoredField}, Check: checkCluster}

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
		s.Report(unverified, reference, "the ClusterClass takes variables from an extension and has no current status, so faults in them are only warnings")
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

// classOf reports the reason and returns nil if the variables cannot be judged.
func classOf(s *check.Subject, topology *yaml.Node) (_ *class, reference *yaml.Node) {
	reference, path := yamlnode.Get(topology, "classRef"), topologyPath.Child("classRef", "name")
	name, namespace := yamlnode.TextAt(reference, "name"), yamlnode.TextAt(reference, "namespace")
	if s.Version == "v1beta1" {
		reference, path = yamlnode.Get(topology, "class"), topologyPath.Child("class")
		name, namespace = yamlnode.Text(reference), yamlnode.TextAt(topology, "classNamespace")
	}
	if name == "" {
		s.ReportErrors(invalid, field.ErrorList{field.Required(path, "a topology needs a ClusterClass")})
		return nil, nil
	}
	namespace = cmp.Or(namespace, s.StoredNamespace)
	object := s.Cluster.Get(schema.GroupKind{Group: group, Kind: "ClusterClass"}, namespace, name)
	if object == nil {
		f := s.Finding(unverified, reference, "ClusterClass %s/%s is not in the input, so the variables were not checked", namespace, name)
		s.Add(f.WithHelp("give it with --existing").Lacking(name, finding.GiveClasses))
		return nil, nil
	}
	found := classes(s.Cluster, object)
	if found.notReady {
		s.Report(unverified, reference, "the variables of ClusterClass %s conflict or are not ready, so the Cluster is admitted but cannot be reconciled", name)
		return nil, nil
	}
	return found, reference
}

// variableList is the cluster-wide variables, or one set of overrides.
type variableList struct {
	// owner is the same for a list before and after an update.
	owner     string
	path      *field.Path
	variables []*yaml.Node
}

// clusterOwner owns the cluster-wide variables.
const clusterOwner = "cluster"

// variableLists has the cluster-wide list first.
func variableLists(topology *yaml.Node) []variableList {
	lists := []variableList{{clusterOwner, topologyPath.Child("variables"), yamlnode.Items(yamlnode.Get(topology, "variables"))}}
	add := func(owner string, path *field.Path, n *yaml.Node) {
		lists = append(lists, variableList{owner, path.Child("variables", "overrides"), yamlnode.Items(yamlnode.Get(n, "variables", "overrides"))})
	}
	add("controlPlane", topologyPath.Child("controlPlane"), yamlnode.Get(topology, "controlPlane"))
	for _, sort := range []string{"machineDeployments", "machinePools"} {
		for i, workers := range yamlnode.Items(yamlnode.Get(topology, "workers", sort)) {
			add(sort+"/"+yamlnode.TextAt(workers, "name"), topologyPath.Child("workers", sort).Index(i), workers)
		}
	}
	return lists
}

func (l variableList) index(name string) int {
	return slices.IndexFunc(l.variables, func(n *yaml.Node) bool { return yamlnode.TextAt(n, "name") == name })
}

// valueOf is nil for a variable that the list lacks.
func (l variableList) valueOf(name string) *yaml.Node {
	if i := l.index(name); i >= 0 {
		return yamlnode.Get(l.variables[i], "value")
	}
	return nil
}

func (l variableList) repeats() (errs field.ErrorList) {
	for i, variable := range l.variables {
		if name := yamlnode.TextAt(variable, "name"); l.index(name) < i {
			errs = append(errs, field.Duplicate(l.path.Index(i), name))
		}
	}
	return errs
}

func (c *class) validate(list, old variableList, clusterWide bool) (errs field.ErrorList) {
	for i, variable := range list.variables {
		name := yamlnode.TextAt(variable, "name")
		j := slices.Index(c.names, name)
		if j < 0 {
			errs = append(errs, field.Invalid(list.path.Index(i), name, "the ClusterClass defines no such variable"+suggest.Hint(name, c.names)))
			continue
		}
		before := old.valueOf(name)
		// Cluster API stored the default of a variable that the previous state left out.
		if before == nil && old.owner == clusterOwner && c.definitions[j].hasDefault() {
			before = c.definitions[j].fallback
		}
		errs = append(errs, c.definitions[j].validate(list.path.Index(i), yamlnode.Get(variable, "value"), before)...)
	}
	for j, definition := range c.definitions {
		if clusterWide && definition.required && !definition.hasDefault() && list.index(c.names[j]) < 0 {
			errs = append(errs, field.Required(list.path, `the ClusterClass requires the variable "`+c.names[j]+`"`))
		}
	}
	return errs
}

// validateRemovals judges the variables that an update leaves out, and which so go back to their defaults.
func (c *class) validateRemovals(list, old variableList) (errs field.ErrorList) {
	for j, name := range c.names {
		definition, before := c.definitions[j], old.valueOf(name)
		if before == nil || !definition.hasDefault() || list.index(name) >= 0 {
			continue
		}
		for _, err := range definition.validate(list.path, definition.fallback, before) {
			errs = append(errs, field.Forbidden(list.path, `the variable "`+name+`" goes back to its default: `+err.Detail))
		}
	}
	return errs
}
