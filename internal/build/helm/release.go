package helm

import (
	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// Release is a chart with one set of values.
type Release struct {
	// Chart is the path of a chart's folder or archive.
	Chart string
	// Name and Namespace default to "release-name" and "default".
	Name, Namespace string
	// Values are merged in order over the chart's own, so the last one wins.
	Values []Layer
	// OnDefaults says that nobody has chosen values, so that the chart may well demand some.
	OnDefaults bool
	// SkipDefaults leaves the chart's own values.yaml out.
	SkipDefaults bool
	// IncludeCRDs adds the files of crds/ to the objects.
	IncludeCRDs bool
	// SkipTests leaves out the hooks of helm test, and SkipHooks all hooks.
	SkipTests, SkipHooks bool
	// SkipSchema does not hold the values against values.schema.json.
	SkipSchema bool
	// KubernetesVersion is what .Capabilities says in place of the run's version, if it is set.
	KubernetesVersion string
	// CRDs and APIVersions add to what .Capabilities has from Kubernetes, the input and the chart itself. CRDs may be nil.
	CRDs        func() []*yaml.Node
	APIVersions []string
	// Pulled says that the chart is not the user's. A fault then stands on the values that cause it, or
	// else on Place, and a warning is shown only where the values cause it.
	Pulled bool
	// ByController says that Flux or Argo CD renders the chart, with no files but those of its source.
	ByController bool
	// Place is the text that asks for the release. It is zero for a chart that is judged alone.
	Place finding.Place
}

// Layer is some values. It has one of File, Set and Node, or none if it is Unknown.
type Layer struct {
	// File is the path of a values file.
	File string
	// Set is in the form of Helm's --set. With AsText it is that of --set-string.
	Set    string
	AsText bool
	// Node is a mapping that lies inside another object.
	Node *yaml.Node
	// Locate gives the place of what some steps lead to from Node. For Set it gets no steps. It may be nil.
	Locate func(steps []yamlnode.Step) finding.Place
	// Secret values are never shown.
	Secret bool
	// Unknown says that values are missing here, so a chart that fails for want of one is only unchecked.
	Unknown bool
	// Placeholders says that only single values are missing, and that the next layer has placeholders for them.
	Placeholders bool
}
