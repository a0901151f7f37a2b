package flux

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// artifact is one entry in the artifacts of an ArtifactGenerator: files that are copied together from other sources.
type artifact struct {
	cluster   *gitops.Cluster
	generator gitops.Object
	entry     *yaml.Node
	// trees has the sources that it copies from, by their aliases.
	trees map[string]*tree
}

// artifactOf is filesOf for an ExternalArtifact.
func artifactOf(cluster *gitops.Cluster, r reference) (sourceFiles, gitops.UnitSpec) {
	for _, generator := range cluster.All(deployer.ArtifactGenerator) {
		for _, entry := range yamlnode.Items(generator.Spec("artifacts")) {
			name := yamlnode.TextAt(entry, "name")
			isInNamespace := generator.Namespace() == r.namespace || generator.Namespace() == "" || r.namespace == ""
			if isInNamespace && (name == r.name || strings.Contains(name, "{")) {
				return artifact{cluster: cluster, generator: generator, entry: entry, trees: map[string]*tree{}}.open()
			}
		}
	}
	return nil, r.unavailable()
}

// open finds the trees that the artifact copies from. If it cannot be made, open returns a UnitSpec that says why.
func (a artifact) open() (sourceFiles, gitops.UnitSpec) {
	if name := yamlnode.Get(a.entry, "name"); strings.Contains(yamlnode.Text(name), "{") {
		return nil, a.unavailable(name, "its name is a pattern")
	}
	sources := yamlnode.Items(a.generator.Spec("sources"))
	for _, operation := range a.operations() {
		strategy := yamlnode.Get(operation, "strategy")
		if cmp.Or(yamlnode.Text(strategy), "Overwrite") != "Overwrite" {
			return nil, a.unavailable(strategy, "it merges or unpacks files")
		}
		alias, _ := cutAlias(yamlnode.TextAt(operation, "from"))
		i := slices.IndexFunc(sources, func(source *yaml.Node) bool {
			return yamlnode.TextAt(source, "alias") == alias
		})
		if i < 0 {
			return nil, a.unavailable(operation, "it copies from an alias that no source has")
		}
		named := resolve(a.cluster, a.generator, sources[i])
		found, unavailable := treeOf(a.cluster, named)
		if found == nil && !named.target.Exists() {
			unavailable.Build = a.unavailable(operation, "it copies from a source that is not at hand").Build
		}
		if found == nil {
			return nil, unavailable
		}
		a.trees[alias] = found
	}
	return a, gitops.UnitSpec{}
}

func (a artifact) unavailable(at *yaml.Node, why string) gitops.UnitSpec {
	const message = "what is deployed from the artifact %q was not checked, since %s"
	return gitops.UnitSpec{Build: func() (unit.Built, error) {
		return unit.Failed(a.generator.Unchecked(at, message, a.name(), why)), nil
	}}
}

func (a artifact) sortedTrees() (trees []*tree) {
	for _, alias := range slices.Sorted(maps.Keys(a.trees)) {
		trees = append(trees, a.trees[alias])
	}
	return trees
}

func (a artifact) awaited() (names []string) {
	for _, t := range a.sortedTrees() {
		names = append(names, t.awaited()...)
	}
	return names
}

func (a artifact) name() string { return yamlnode.TextAt(a.entry, "name") }

func (a artifact) operations() []*yaml.Node { return yamlnode.Items(yamlnode.Get(a.entry, "copy")) }

// cutAlias splits @ALIAS/PATH.
func cutAlias(text string) (alias, rest string) {
	alias, rest, _ = strings.Cut(strings.TrimPrefix(text, "@"), "/")
	return alias, rest
}

func (a artifact) folders(wanted string) (folders []string) {
	for _, operation := range a.operations() {
		alias, from := cutAlias(yamlnode.TextAt(operation, "from"))
		_, to := cutAlias(yamlnode.TextAt(operation, "to"))
		below, err := filepath.Rel(path.Clean("/"+to), path.Clean("/"+wanted))
		if folder, isWhole := strings.CutSuffix(from, "**"); isWhole && err == nil && filepath.IsLocal(below) {
			folders = append(folders, a.trees[alias].folders(path.Join(folder, below))...)
		}
	}
	return folders
}

func (a artifact) buildAt(o gitops.Object, at *yaml.Node, noun string, build buildFunc) (unit.Built, error) {
	built, err := a.buildInCopies(o, at, noun, build)
	for _, t := range a.sortedTrees() {
		built = t.relocate(built, o, at)
	}
	return built, err
}

// buildInCopies lays the artifact's files out in a made-up folder, and builds a path there.
func (a artifact) buildInCopies(o gitops.Object, at *yaml.Node, noun string, build buildFunc) (unit.Built, error) {
	input := a.cluster.Input
	top := filepath.Join(input.Root(), artifactFolder)
	copies := &copies{from: input.Files, top: top, changes: map[string]files.Change{top: {NewFolder: true}}}
	for _, operation := range a.operations() {
		alias, _ := cutAlias(yamlnode.TextAt(operation, "from"))
		if failed := copies.add(a.trees[alias], a.generator, operation); failed != nil {
			return *failed, nil
		}
	}
	withCopies := copies.layOver(input)
	wanted := filepath.Join(top, filepath.Clean("/"+yamlnode.Text(at)))
	found := sourcePath{input: withCopies, top: top, path: wanted}
	for _, t := range a.sortedTrees() {
		found.trees = append(found.trees, t.Tree)
	}
	if !files.Exists(withCopies.Files, wanted) {
		f := o.Invalid(at, "the %s %q does not exist in the artifact %q", noun, yamlnode.Text(at), a.name())
		return unit.Failed(found.explainMissing(f.WithHelp(gitops.NearestName(withCopies.Files, wanted)), wanted)), nil
	}
	built, err := build(found)
	return copies.withOriginalPaths(built).Abbreviate(top, artifactFolder), err
}
