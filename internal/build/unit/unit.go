// Package unit defines what a builder returns, and the units that are made of that: what gets applied in one go.
package unit

import (
	"slices"
	"sync"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/host"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/placeholder"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// Unit is objects that are applied together, such as the plain files of a run or a kustomization's build.
type Unit struct {
	Built
	Placement

	split     sync.Once
	documents *manifest.Batch
	// finish is nil unless the unit is postponed.
	finish func() (*Unit, error)
}

// Placement says what a unit is to its run, and where and how it is applied.
type Placement struct {
	// Name is relative to the path that the user gave, so it is the same at every revision.
	Name string
	// Folder is the real path of the kustomization or chart that the paths led to. It is empty for any other unit.
	Folder string
	// IsPart says that the unit is a base or a component, to which an overlay that is not at hand adds objects.
	IsPart bool
	// IsSwitchedOff says that a kustomization's entry which led to the unit has been commented out.
	IsSwitchedOff bool
	// IsChart says that Folder is a chart's, and IsEnvironment that it has the values of a values-NAME.yaml there.
	IsChart, IsEnvironment bool
	// HasTestValues says that the unit is a chart with the values of a file in its ci folder.
	HasTestValues bool
	// Undeployed says that nothing applies the unit. Its objects may be patches, and are part of no plan.
	Undeployed bool
	// Unreached says that the input has clusters, and none reaches the unit. Whoever applies it may add what it lacks.
	Unreached bool
	// Order is that of the input that the unit was found in.
	Order Order
	// IsSynced reports whether a FluxInstance outside the unit's cluster may make a source or a Kustomization. It may be nil.
	IsSynced func(kind, namespace, name string) bool
	// IsSetUp reports whether a helmfile, a script or the like makes something before any controller runs. It may be nil.
	IsSetUp func(kind, name string) bool

	// Cluster names the cluster that the unit shares with others. If it is empty, the unit is judged alone.
	Cluster string
	// Deployer is the Flux or Argo CD object that names this unit, if there is one. Parent is the unit that has it.
	Deployer *manifest.Object
	Parent   *Unit
	// Namespace is where objects without one land. If it is empty, the user's setting holds.
	Namespace string
	// Apply is how the objects reach the server, as far as that is known.
	Apply Applying
	// Conclude revises the findings of the build by what only the whole cluster tells. It may be nil.
	Conclude func([]finding.Finding) []finding.Finding
	// FileFields lists the fields of the Deployer that name files, for an editor. It may be nil.
	FileFields func() []FileField
}

// IsPlain reports whether the unit is files that neither a tool nor a controller builds.
func (p Placement) IsPlain() bool { return p.Folder == "" && p.Deployer == nil }

// Order gives the place in an input of the file with a real path. It is nil if there is only one file.
type Order func(realPath string) int

// Of puts a source that is no file first.
func (order Order) Of(source *yamltext.Source) int {
	if order == nil || source.SortsAs == "" {
		return 0
	}
	return order(source.SortsAs)
}

// Applying is a way of applying objects.
type Applying struct {
	Mode ApplyMode
	// Recreates says that an object which cannot be updated is deleted and made anew.
	Recreates bool
	// NeedsNamespace says that an object without a namespace is refused, and not put into a default one.
	NeedsNamespace bool
	// ByArgoCD says that an Application applies the objects, and that Argo CD reads their text and their hooks in its own way.
	ByArgoCD bool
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

// Documents are those of the sources.
func (u *Unit) Documents() *manifest.Batch {
	u.split.Do(func() { u.documents = manifest.NewBatch(u.Sources...) })
	return u.documents
}

// IsOpen reports whether a text of the unit is encrypted, or has a variable that may yet be filled in.
// A ${VAR} is ordinary text if a Kustomization has built the unit and has left no variable open.
func (u *Unit) IsOpen(text string) bool {
	mayBeFilled := u.Placeholders || u.Missing == TheBuild || u.Parent == nil
	return placeholder.In(text, placeholder.Encrypted) || mayBeFilled && placeholder.In(text, placeholder.Variable)
}

// Root is the first of the units that lead to this one, or the unit itself.
func (u *Unit) Root() *Unit {
	for u.Parent != nil {
		u = u.Parent
	}
	return u
}

// RestsOnDefaults reports whether the unit, or one that leads to it, is a chart that lacks values. What it deploys then lacks them too.
func (u *Unit) RestsOnDefaults() bool {
	return u != nil && (u.LacksValues || u.Parent.RestsOnDefaults())
}

// Drop takes out the sources that turn out to be another unit's. It is for the work list, and not safe for concurrent use.
func (u *Unit) Drop(unwanted func(*yamltext.Source) bool) {
	u.Built = u.Without(unwanted)
	u.split = sync.Once{}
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

// Sends reports whether one of the unit's objects reaches the server.
// kustomize and kpt hold back what is marked local-config, but kubectl and Helm send it.
func (u *Unit) Sends(o *manifest.Object) bool {
	for _, isDropped := range u.Dropped {
		if isDropped(o) {
			return false
		}
	}
	if !o.IsLocal() {
		return true
	}
	isHosted := host.IsResourceList(o.Tree.Root) || host.Path(o.Node) != "" || host.IsInKustomize(o.Node)
	return !o.ConfiguresTool() && !isHosted && u.Missing != TheBuild
}
