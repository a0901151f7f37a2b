// Package unit defines the result of a builder (Built), and a set of objects that are applied together (Unit).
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

// Unit is a set of objects that are applied together, such as the plain files of a run or a kustomization's build.
type Unit struct {
	Built
	Placement

	split     sync.Once
	documents *manifest.Batch
	// finish builds the unit in full. It is nil unless the build was postponed.
	finish func() (*Unit, error)
}

// Placement describes where a unit comes from, and where and how it is applied.
type Placement struct {
	// Name is relative to the path that the user gave, so it is the same at every revision.
	Name string
	// Folder is the real path of a kustomization or chart that was found in the input. It is empty for other units.
	Folder string
	// IsPartial means that the unit is a base or a component, so an overlay outside the input may add objects to it.
	IsPartial bool
	// IsCommentedOut means that the kustomization entry which led to the unit is commented out.
	IsCommentedOut bool
	// IsChart means that Folder holds a chart.
	IsChart bool
	// HasEnvironmentValues means that the unit is a chart with the values of a values-NAME.yaml in its folder.
	HasEnvironmentValues bool
	// HasTestValues means that the unit is a chart with the values of a file in its ci folder.
	HasTestValues bool
	// Undeployed means that nothing applies the unit. Its objects may be patches, and are part of no plan.
	Undeployed bool
	// Unreached means that the input has clusters, but none deploys the unit. Whoever applies it may add what it lacks.
	Unreached bool
	// Order sorts the files of the input that the unit was found in.
	Order Order
	// IsSynced reports whether a FluxInstance outside the unit's cluster may create the named Flux source or
	// Kustomization. It may be nil.
	IsSynced func(kind, namespace, name string) bool
	// IsBootstrapped reports whether a helmfile, a script or the like creates the named object
	// before any controller runs. It may be nil.
	IsBootstrapped func(kind, name string) bool

	// Cluster names the cluster that the unit shares with others. If it is empty, the unit is judged alone.
	Cluster string
	// Deployer is the Flux or Argo CD object that names this unit, if there is one.
	Deployer *manifest.Object
	// Parent is the unit that contains the Deployer.
	Parent *Unit
	// Namespace is the default for objects without one. If it is empty, the user's setting applies.
	Namespace string
	// Apply is how the objects reach the server, as far as that is known.
	Apply ApplyOptions
	// Conclude revises the findings of the build once the whole cluster is known. It may be nil.
	Conclude func([]finding.Finding) []finding.Finding
	// FileFields lists the fields of the Deployer that name files, for an editor. It may be nil.
	FileFields func() []FileField
}

// IsPlain reports whether the unit is files that neither a tool nor a controller builds.
func (p Placement) IsPlain() bool { return p.Folder == "" && p.Deployer == nil }

// Order returns the rank of a file in the input, given its real path. An Order is nil if there is only one file.
type Order func(realPath string) int

// Of returns the rank of a source. A source that is not a file comes first.
func (order Order) Of(source *yamltext.Source) int {
	if order == nil || source.SortsAs == "" {
		return 0
	}
	return order(source.SortsAs)
}

// ApplyOptions describes how objects are sent to the API server.
type ApplyOptions struct {
	Mode ApplyMode
	// Recreates means that an object which cannot be updated is deleted and created again.
	Recreates bool
	// NeedsNamespace means that an object without a namespace is refused, and not put into a default one.
	NeedsNamespace bool
	// ByArgoCD means that an Application applies the objects. Argo CD has its own rules for their YAML and their hooks.
	ByArgoCD bool
}

// ApplyMode says who merges an object with its earlier state.
type ApplyMode string

// The modes. With UnknownMode, the user's setting decides.
const (
	UnknownMode ApplyMode = ""
	ClientSide  ApplyMode = "client"
	ServerSide  ApplyMode = "server"
	// Replacing sends the whole object with a create or an update, as Argo CD's Replace=true does.
	Replacing ApplyMode = "replace"
)

// Documents returns the documents of all sources. They are split on first use.
func (u *Unit) Documents() *manifest.Batch {
	u.split.Do(func() { u.documents = manifest.NewBatch(u.Sources...) })
	return u.documents
}

// IsUnresolved reports whether a value in the unit is encrypted, or has a variable that may yet be filled in.
// A ${VAR} is ordinary text if a Kustomization built the unit and knew the values of all variables.
func (u *Unit) IsUnresolved(text string) bool {
	mayBeFilled := u.HasPlaceholders || u.Missing == TheBuild || u.Parent == nil
	return placeholder.In(text, placeholder.Encrypted) || mayBeFilled && placeholder.In(text, placeholder.Variable)
}

// Root follows the unit's parents to the top. A unit without a parent is its own root.
func (u *Unit) Root() *Unit {
	for u.Parent != nil {
		u = u.Parent
	}
	return u
}

// DependsOnMissingValues reports whether the unit or one of its ancestors is a chart that lacks values.
// Whatever such a chart deploys lacks them too.
func (u *Unit) DependsOnMissingValues() bool {
	return u != nil && (u.LacksValues || u.Parent.DependsOnMissingValues())
}

// Drop removes the sources that turn out to belong to another unit.
// It is meant for package worklist, and is not safe for concurrent use.
func (u *Unit) Drop(unwanted func(*yamltext.Source) bool) {
	u.Built = u.Without(unwanted)
	u.split = sync.Once{}
}

// Gaps returns the reasons why objects are missing from the unit. It parses and keeps every document.
func (u *Unit) Gaps() (gaps []finding.Finding) {
	if u.Missing != Nothing {
		isDuplicateKey := func(f finding.Finding) bool { return f.Rule() == finding.DuplicateKey }
		gaps = slices.DeleteFunc(slices.Clone(u.Findings), isDuplicateKey)
		if len(gaps) == 0 {
			gaps = append(gaps, finding.New(finding.Unchecked, "%s could not be read or built in full", u.Name))
		}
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
