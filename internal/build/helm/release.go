package helm

import (
	"cmp"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/helm/explore"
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
	// OnDefaults says that nobody has chosen values, so the chart may well refuse to render without some.
	OnDefaults bool
	// SkipDefaults leaves the chart's own values.yaml out. The files of Values that are AsDefaults take its place.
	SkipDefaults bool
	// Stamp is put into the chart's version, if it is set.
	Stamp Stamp
	// ObeysLock uses the version in Chart.lock for a remote dependency even if Chart.yaml disagrees, as Flux does.
	ObeysLock bool
	// IncludeCRDs adds the files of crds/ to the objects.
	IncludeCRDs bool
	// SkipTests leaves out the hooks of helm test, and SkipHooks all hooks.
	SkipTests, SkipHooks bool
	// SkipSchema does not validate the values against values.schema.json.
	SkipSchema bool
	// KubernetesVersion is what .Capabilities says in place of the run's version, if it is set.
	KubernetesVersion string
	// CRDs and APIVersions add to the API versions that .Capabilities gets from Kubernetes, the input and the chart.
	// CRDs may be nil.
	CRDs        func() []*yaml.Node
	APIVersions []string
	// OnlyAPIVersions says that APIVersions replace the cluster's, and add only to those that Helm itself knows.
	OnlyAPIVersions bool
	// Pulled says that the chart is not the user's. A fault is then reported at the values that cause it, or
	// else at Location, and a warning is shown only if the values cause it.
	Pulled bool
	// ByController says that Flux or Argo CD renders the chart, with no files but those of its source.
	ByController bool
	// WithoutCluster says that lookup finds nothing in the real release either, as under Argo CD and kustomize.
	WithoutCluster bool
	// Location is the text that asks for the release. It is zero for a chart that is judged alone.
	Location finding.Location
}

func (r Release) releaseName() string { return cmp.Or(r.Name, stubName) }

func (r Release) releaseNamespace() string { return cmp.Or(r.Namespace, "default") }

// HiddenValue replaces a value that is not known or cannot be masked. As a placeholder, it is not judged.
const HiddenValue = "${hidden}"

// Layer is one source of values. It has one of File, Set and Node, or none if it is Unknown.
type Layer struct {
	// File is the path of a values file.
	// With AsDefaults it counts as a part of the chart, so that a later null removes its keys.
	File       string
	AsDefaults bool
	// Set is in the form of Helm's --set. With AsText it is that of --set-string.
	Set    string
	AsText bool
	// Node is a mapping that lies inside another object.
	Node *yaml.Node
	// Locate returns the location of the node that some steps lead to from Node.
	// For Set it gets no steps. It may be nil.
	Locate func(steps []yamlnode.Step) finding.Location
	// LocateKey is for a Set whose key is written apart from its value. It gets no steps, and may be nil.
	LocateKey func(steps []yamlnode.Step) finding.Location
	// Secret values are never shown.
	Secret bool
	// Unknown says that values are missing here, so an error that they could fix is only unchecked.
	Unknown bool
	// Placeholders says that only single values are missing, and that the next layer has placeholders for them.
	Placeholders bool

	// explored has the settings of a variant, in place of any other values.
	explored []explore.Setting
}
