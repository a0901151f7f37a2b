package unit

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/base/parallel"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// ReadersOf lists the units that are built from a file, and the units whose deployer is written in that file, whole or
// in part. It leaves out their descendants, so a file that a root merely lists does not belong to the whole cluster.
func ReadersOf(units []*Unit, from files.Files, real string) (readers []*Unit) {
	isReader := map[*Unit]bool{}
	for i, reads := range parallel.Map(units, func(u *Unit) bool { return u.IsBuiltFrom(real) }) {
		isReader[units[i]] = reads
	}
	var reads func(u *Unit) bool
	reads = func(u *Unit) bool {
		if _, isKnown := isReader[u]; !isKnown { // a parent may have been built again since
			isReader[u] = u.IsBuiltFrom(real)
		}
		return isReader[u] || u.Deployer != nil && reads(u.Parent) && u.hasDeployerIn(from, real)
	}
	for _, u := range units {
		if reads(u) {
			isReader[u] = true
			readers = append(readers, u)
		}
	}
	return readers
}

// IsBuiltFrom reports whether the file at a real path goes into the build, even if the build fails. It may be slow.
func (b Built) IsBuiltFrom(real string) bool {
	isFile := func(source *yamltext.Source) bool { return source.SortsAs == real }
	matches := func(isInput func(string) bool) bool { return isInput(real) }
	return slices.ContainsFunc(b.Sources, isFile) ||
		slices.Contains(b.Reads, real) ||
		slices.ContainsFunc(b.Inputs, matches)
}

// hasDeployerIn reports whether a file contains the unit's deployer, or sets a value of its spec, as a patch does.
func (u *Unit) hasDeployerIn(from files.Files, real string) bool {
	isInFile := func(n *yaml.Node) bool {
		location := u.Parent.Locate(FieldAt(u.Deployer, u.Deployer.Steps(n)))
		return location.Span.Line > 0 && from.RealPath(location.File) == real
	}
	found := isInFile(u.Deployer.Node)
	yamlnode.Walk(u.Deployer.Get("spec"), func(_ string, n *yaml.Node) bool {
		found = found || n.Kind == yaml.ScalarNode && isInFile(n)
		return !found
	})
	return found
}
