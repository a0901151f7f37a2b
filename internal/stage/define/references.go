package define

import (
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/parallel"
	"github.com/slipway-krm/slipway/internal/build/snapshot"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/kube/reftable"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// reference is a reference between objects that contains the word.
type reference struct {
	reftable.Ref
	referrer *manifest.Object
	// part is the key or the port that the word names. It is nil if the word names the object.
	part *yaml.Node
}

// builtReferences resolves the references that the builds make out of the word, each in its own cluster.
func (s *search) builtReferences() (_ []finding.Location, isFound bool) {
	units := s.withReceivers()
	var locations []finding.Location
	for i, references := range parallel.Map(units, s.referencesIn) {
		if len(references) > 0 {
			locations = append(locations, s.resolve(s.clusterOf(units[i]), references)...)
			isFound = isFound || !isLeftOver(units[i])
		}
	}
	return locations, isFound || len(locations) > 0
}

// withReceivers returns the readers, and the units that may receive the word as a value from a reader's object.
func (s *search) withReceivers() []*unit.Unit {
	owners := unit.Owners(s.readers())
	mayProvideWord := func(o *manifest.Object) bool {
		return o != nil && owners[o.Tree.Document.Source] != nil && s.mayBeInDocument(o.Tree.Document)
	}
	receivers := slices.Clone(s.readers())
	for _, u := range s.related() {
		if !slices.Contains(receivers, u) && s.isInDeployerOf(u) {
			receivers = append(receivers, u)
		}
	}
	for _, u := range s.Units {
		if slices.ContainsFunc(u.Secret.ValueObjects, mayProvideWord) && !slices.Contains(receivers, u) {
			receivers = append(receivers, u)
		}
	}
	return receivers
}

// isInDeployerOf reports whether the word is a value in a unit's deployer, or may be within a multi-line value there.
func (s *search) isInDeployerOf(u *unit.Unit) (found bool) {
	yamlnode.Walk(u.Deployer.Get("spec"), func(key string, n *yaml.Node) bool {
		if !found && n.Value != "" && s.mayBeIn(n.Value) {
			location := u.Parent.Locate(unit.FieldAt(u.Deployer, u.Deployer.Steps(n)))
			isMultiLine := strings.Contains(n.Value, "\n")
			found = s.isAt(location) || isMultiLine && s.Input.Files.RealPath(location.File) == s.File
		}
		return !found && !slices.Contains(controllerOnlyFields, key)
	})
	return found
}

// controllerOnlyFields are the large fields of a deployer whose values never reach the deployed objects.
var controllerOnlyFields = []string{"syncPolicy", "ignoreDifferences", "healthChecks"}

func (s *search) clusterOf(u *unit.Unit) *unit.Cluster {
	hasUnit := func(c *unit.Cluster) bool { return slices.Contains(c.Units, u) }
	return s.Clusters[slices.IndexFunc(s.Clusters, hasUnit)]
}

// writtenReferences resolves the word as a reference in its own file, as written. It looks for the target in the units
// that are built from the file or from its folder, and then in the clusters of those units. If no unit is built from
// the file, it also looks in the other files of the folder.
func (s *search) writtenReferences() []finding.Location {
	own := s.asWritten()
	references := s.referencesIn(own)
	if len(references) == 0 {
		return nil
	}
	among := func(units ...*unit.Unit) []finding.Location {
		return s.resolve(unit.NewCluster(append(slices.Clip(units), own)...), references)
	}
	builds := s.builds()
	isBuilt := len(builds) > 0
	if !isBuilt && s.kustomization() != "" {
		builds = s.builtFrom(s.kustomization())
	}
	if locations := among(builds...); len(builds) > 0 && len(locations) > 0 {
		return locations
	}
	var locations []finding.Location
	isBuild := func(u *unit.Unit) bool { return slices.Contains(builds, u) }
	for _, cluster := range s.Clusters {
		if len(cluster.Units) > 1 && slices.ContainsFunc(cluster.Units, isBuild) && s.ctx.Err() == nil {
			locations = append(locations, among(cluster.Units...)...)
		}
	}
	if len(locations) > 0 || isBuilt {
		return locations
	}
	own.Unreached = true
	return among(s.siblings())
}

// asWritten returns a unit that consists of the word's file.
func (s *search) asWritten() *unit.Unit {
	return &unit.Unit{Built: unit.Built{Sources: []*yamltext.Source{s.source}}}
}

// siblings returns a unit that consists of the other manifests in the word's folder.
func (s *search) siblings() *unit.Unit {
	u := &unit.Unit{}
	for _, f := range s.Input.Listed {
		if filepath.Dir(f.Real) != filepath.Dir(s.File) || f.Real == s.File || !manifest.HasExtension(f.Path) {
			continue
		}
		if source, err := snapshot.Source(s.Input.Files, f.Path); err == nil { // the run reports what it cannot read
			u.Sources = append(u.Sources, source)
		}
	}
	return u
}

// referencesIn finds the references of a unit's objects that contain the word.
func (s *search) referencesIn(u *unit.Unit) (found []reference) {
	documents := u.Documents()
	for i, document := range documents.Documents {
		isOtherFile := !u.IsBuilt(document.Source) && s.Input.Files.RealPath(document.Source.Name) != s.File
		if isOtherFile || !s.mayBeInDocument(document) || s.ctx.Err() != nil {
			continue
		}
		for _, o := range documents.Parse(i).Objects {
			found = append(found, s.referencesOf(u, o)...)
		}
	}
	return found
}

func (s *search) referencesOf(u *unit.Unit, o *manifest.Object) (found []reference) {
	isWord := func(n *yaml.Node) bool {
		return n != nil && s.mayBeIn(n.Value) && s.isAt(u.Locate(unit.FieldAt(o, o.Steps(n))))
	}
	for _, ref := range s.Finder().References(o) {
		if isWord(ref.Node) {
			found = append(found, reference{Ref: ref, referrer: o})
		}
		if isWord(ref.NamespaceNode) {
			namespace := reftable.Ref{Kind: reftable.Namespace, Name: ref.Namespace}
			found = append(found, reference{Ref: namespace, referrer: o})
		}
		for _, part := range append(slices.Clip(ref.Keys), ref.Port) {
			if isWord(part) {
				found = append(found, reference{Ref: ref, referrer: o, part: part})
			}
		}
	}
	return found
}

func (s *search) resolve(cluster *unit.Cluster, references []reference) (locations []finding.Location) {
	for _, r := range references {
		for _, target := range s.nearest(s.Finder().Find(cluster, r.referrer, r.Ref)) {
			if r.part == nil || target.IsCreator {
				locations = append(locations, s.locationOfObject(target))
			} else if n := keyOrPort(target.Object, yamlnode.Text(r.part)); n != nil {
				locations = append(locations, target.Unit.LocateKey(target.Object, n))
			}
		}
	}
	return locations
}
