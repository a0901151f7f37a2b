// Package unit defines what gets applied in one go, and what a builder of such units is.
package unit

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/parallel"
	"github.com/slipway-krm/slipway/internal/build/cache"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// Unit is objects that are applied together, such as the plain files of a run or a kustomization's build.
type Unit struct {
	// Name is relative to the path that the user gave, so it is the same at every revision.
	Name string
	// Cluster names the cluster that the unit shares with others. If it is empty, the unit is judged alone.
	Cluster string
	// Folder is the real path of the kustomization or chart that the paths led to. It is empty for any other unit.
	Folder string
	// Reads has the real paths of the files and folders that a controller's unit is built from. They are not also judged alone.
	Reads []string
	// Deployer is the Flux or Argo CD object that names this unit, if there is one. Parent is the unit that has it.
	Deployer *manifest.Object
	Parent   *Unit
	// ValuesFrom has the other objects that the deployer takes values from, such as ConfigMaps.
	ValuesFrom []*manifest.Object
	// Namespace is where objects without one land. If it is empty, the user's setting holds.
	Namespace string
	// Apply is how the objects reach the server, as far as the unit's builder knows.
	Apply Applying
	// Sources have the objects as they would be applied. No other unit has the same Source value.
	Sources []*yamltext.Source
	// Definitions have CRDs that are not applied with the unit, but define the kinds of its objects.
	Definitions []*yamltext.Source
	// Maps has a source map for each source that was built. Any other source is a file as its author typed it.
	Maps    map[*yamltext.Source]SourceMap
	Missing Missing
	// IsPart says that the unit is a base or a component, to which an overlay that is not at hand adds objects.
	IsPart bool
	// HasTestValues says that the unit is a chart with the values of a file in its ci folder.
	HasTestValues bool
	// Undeployed says that nothing applies the unit. Its objects may be patches, and are part of no plan.
	Undeployed bool
	// IsOverridden reports whether a later object of the unit is applied in this one's place. It may be nil.
	IsOverridden func(*manifest.Object) bool
	// CopiedSecrets has the values that the build may have copied from Secrets into other objects, where they stay secret.
	CopiedSecrets []string
	// CopySearches give more such values. InputSearches give those that the build was given and puts into Secrets.
	CopySearches, InputSearches []SecretSearch
	// Placeholders says that a ${VAR} in the objects stands for a value that is not at hand, or is secret.
	Placeholders bool
	// Findings are those of building the unit. They include the reason for what is missing.
	Findings []finding.Finding
	// Wants has what the unit is built from that only slipway pull can fetch, whether or not it has. Need adds to it.
	Wants []cache.Item
	// Finish is set in a draft, which has only the files that its build would start from. It builds the unit, once.
	// So a unit that turns out to be a controller's is not also built alone.
	Finish func() (*Unit, error)

	split     sync.Once
	documents *manifest.Batch
}

// Applying is a way of applying objects.
type Applying struct {
	Mode ApplyMode
	// Recreates says that an object which cannot be updated is deleted and made anew.
	Recreates bool
	// NeedsNamespace says that an object without a namespace is refused, and not put into a default one.
	NeedsNamespace bool
}

// ApplyMode says who merges an object with its earlier state.
type ApplyMode string

// The modes. An unknown one leaves it to the user's setting.
const (
	UnknownMode ApplyMode = ""
	ClientSide  ApplyMode = "client"
	ServerSide  ApplyMode = "server"
	// Replacing sends the whole object with a create or an update, as Argo CD's Replace=true does.
	Replacing ApplyMode = "replace"
)

// Missing says how far a unit falls short of what would be applied.
type Missing int

const (
	// Nothing is missing.
	Nothing Missing = iota
	// SomeObjects could not be read. The others are as they would be applied.
	SomeObjects
	// TheBuild failed or could not be tried. Any objects are only what it would have started from.
	TheBuild
)

// Finished is the unit itself, unless it is a draft.
func (u *Unit) Finished() (*Unit, error) {
	if u.Finish == nil {
		return u, nil
	}
	return u.Finish()
}

// Documents are those of the sources.
func (u *Unit) Documents() *manifest.Batch {
	u.split.Do(func() { u.documents = manifest.NewBatch(u.Sources...) })
	return u.documents
}

// Mentions reports whether some text stands anywhere in the sources.
func (u *Unit) Mentions(text string) bool {
	return slices.ContainsFunc(u.Sources, func(source *yamltext.Source) bool { return bytes.Contains(source.Text, []byte(text)) })
}

// Replace gives the unit other sources. It is for builders, and not safe for concurrent use.
func (u *Unit) Replace(sources []*yamltext.Source, maps map[*yamltext.Source]SourceMap) {
	u.Sources, u.Maps, u.split = sources, maps, sync.Once{}
}

// Drop takes some sources out of the unit, as Replace does.
func (u *Unit) Drop(unwanted func(*yamltext.Source) bool) {
	u.Replace(slices.DeleteFunc(slices.Clone(u.Sources), unwanted), u.Maps)
}

// Gaps gives the reasons why objects are missing from the unit. It parses and keeps every document.
func (u *Unit) Gaps() (gaps []finding.Finding) {
	if u.Missing != Nothing {
		gaps = slices.DeleteFunc(slices.Clone(u.Findings), func(f finding.Finding) bool { return f.Rule() == finding.DuplicateKey })
	}
	if u.Missing != Nothing && len(gaps) == 0 {
		gaps = append(gaps, finding.New(finding.Unchecked, "%s could not be read or built in full", u.Name))
	}
	documents := u.Documents()
	documents.Objects()
	for i := range documents.Documents {
		gaps = append(gaps, documents.Parse(i).Unreadable()...)
	}
	return gaps
}

// CRDs lists the CustomResourceDefinitions of some units, in order.
func CRDs(units []*Unit) []*yaml.Node {
	return slices.Concat(parallel.Map(units, func(u *Unit) []*yaml.Node {
		return append(manifest.NewBatch(u.Definitions...).CRDs(), u.Documents().CRDs()...)
	})...)
}

// SourceMap leads from built text back to what its author can change. It is safe for concurrent use.
type SourceMap interface {
	Locate(at Field) finding.Place
}

// Field is some built text, and the node that it spells if there is one.
type Field struct {
	Span yamltext.Span
	// Object is nil if the document cannot be read. Steps lead from it to the node.
	Object *manifest.Object
	Steps  []yamlnode.Step
	// InText is the part of the node's text that is meant, if that text was read as YAML of its own.
	InText yamltext.Span
	// Rule is the one that the field breaks, if it is located for a finding.
	Rule *finding.Rule
}

// FieldAt is the field that some steps lead to in an object.
func FieldAt(object *manifest.Object, steps []yamlnode.Step) Field {
	return Field{Span: object.Place(steps).Span, Object: object, Steps: steps}
}

// Locate gives the place where the author of one of the unit's fields can change it.
func (u *Unit) Locate(at Field) finding.Place {
	return u.MapOf(at.Span.Document.Source).Locate(at)
}

// IsAboutKey reports whether the fault is the key's, so that no value can be to blame.
func (at Field) IsAboutKey() bool { return at.Rule != nil && strings.HasSuffix(at.Rule.Name, "-field") }

// AsTyped is the field's place in its own text, which is right for a file that was not built.
func (at Field) AsTyped() finding.Place {
	if at.Object == nil {
		return finding.PlaceOf(at.Span)
	}
	return at.Object.Place(at.Steps)
}

// Cluster is units that are judged together, so that references, CRDs and policies hold across them.
type Cluster struct {
	Units []*Unit
	// Documents are those of the units, or what rendering makes of them.
	Documents *manifest.Batch
}

// Together makes one cluster of some units.
func Together(units ...*Unit) *Cluster {
	return &Cluster{Units: units, Documents: manifest.Merge(parallel.Map(units, (*Unit).Documents)...)}
}

// Clusters groups units by their Cluster, in the order of each group's first unit.
func Clusters(units []*Unit) []*Cluster {
	var groups [][]*Unit
	indices := map[string]int{}
	for _, u := range units {
		i, known := indices[u.Cluster]
		if !known || u.Cluster == "" {
			i = len(groups)
			indices[u.Cluster], groups = i, append(groups, nil)
		}
		groups[i] = append(groups[i], u)
	}
	return parallel.Map(groups, func(group []*Unit) *Cluster { return Together(group...) })
}

// Owners finds the unit that a source belongs to.
func Owners(units []*Unit) map[*yamltext.Source]*Unit {
	owners := map[*yamltext.Source]*Unit{}
	for _, u := range units {
		for _, source := range u.Sources {
			owners[source] = u
		}
	}
	return owners
}
