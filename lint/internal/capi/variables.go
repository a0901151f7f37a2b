package capi

import (
	"slices"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// variableList is the cluster-wide variables, or one set of overrides.
type variableList struct {
	// owner identifies the list from one state of the Cluster to the next.
	owner     string
	path      *field.Path
	variables []*yaml.Node
}

// clusterOwner owns the cluster-wide variables.
const clusterOwner = "cluster"

// variableLists returns all the lists of a topology, with the cluster-wide list first.
func variableLists(topology *yaml.Node) []variableList {
	lists := []variableList{{
		owner:     clusterOwner,
		path:      topologyPath.Child("variables"),
		variables: yamlnode.Items(yamlnode.Get(topology, "variables")),
	}}
	addOverrides := func(owner string, path *field.Path, n *yaml.Node) {
		lists = append(lists, variableList{
			owner:     owner,
			path:      path.Child("variables", "overrides"),
			variables: yamlnode.Items(yamlnode.Get(n, "variables", "overrides")),
		})
	}
	addOverrides("controlPlane", topologyPath.Child("controlPlane"), yamlnode.Get(topology, "controlPlane"))
	for _, key := range []string{"machineDeployments", "machinePools"} {
		for i, workers := range yamlnode.Items(yamlnode.Get(topology, "workers", key)) {
			addOverrides(key+"/"+yamlnode.TextAt(workers, "name"), topologyPath.Child("workers", key).Index(i), workers)
		}
	}
	return lists
}

func (l variableList) index(name string) int {
	return slices.IndexFunc(l.variables, func(n *yaml.Node) bool { return yamlnode.TextAt(n, "name") == name })
}

// valueOf returns a variable's value, or nil if the list lacks the variable.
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

// validate checks a list against the class's definitions. old is the same list in the previous state, or zero.
func (c *class) validate(list, old variableList, clusterWide bool) (errs field.ErrorList) {
	for i, variable := range list.variables {
		name := yamlnode.TextAt(variable, "name")
		j := slices.Index(c.names, name)
		if j < 0 {
			detail := "the ClusterClass defines no such variable" + suggest.Hint(name, c.names)
			errs = append(errs, field.Invalid(list.path.Index(i), name, detail))
			continue
		}
		before := old.valueOf(name)
		// Cluster API stored the default of a variable that the previous state left out.
		if before == nil && old.owner == clusterOwner && c.definitions[j].hasDefault() {
			before = c.definitions[j].defaultValue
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

// validateRemovals checks the variables that an update leaves out, since they go back to their defaults.
func (c *class) validateRemovals(list, old variableList) (errs field.ErrorList) {
	for j, name := range c.names {
		definition := c.definitions[j]
		before := old.valueOf(name)
		if before == nil || !definition.hasDefault() || list.index(name) >= 0 {
			continue
		}
		for _, err := range definition.validate(list.path, definition.defaultValue, before) {
			detail := `the variable "` + name + `" goes back to its default: ` + err.Detail
			errs = append(errs, field.Forbidden(list.path, detail))
		}
	}
	return errs
}
