package flux

import (
	"cmp"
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

// artifact is an entry of an ArtifactGenerator, all of whose copies are from this repository.
type artifact struct {
	cluster   *gitops.Cluster
	generator gitops.Object
	entry     *yaml.Node
}

func artifactOf(cluster *gitops.Cluster, r reference) (tree, gitops.Lead) {
	for _, generator := range cluster.All(deployer.ArtifactGenerator) {
		for _, entry := range yamlnode.Items(generator.Spec("artifacts")) {
			name := yamlnode.TextAt(entry, "name")
			if cmp.Or(generator.Namespace(), r.namespace) != cmp.Or(r.namespace, generator.Namespace()) || name != r.name && !strings.Contains(name, "{") {
				continue
			}
			a := artifact{cluster, generator, entry}
			if at, obstacle := a.obstacle(); at != nil {
				const message = "what is deployed from the artifact %q was not checked, since %s"
				return nil, gitops.Lead{Build: func() (unit.Built, error) {
					return unit.Failed(generator.Unchecked(at, message, name, obstacle)), nil
				}}
			}
			return a, gitops.Lead{}
		}
	}
	return nil, r.deadEnd()
}

// obstacle says why the artifact cannot be made from this repository's files alone. At is nil if it can.
func (a artifact) obstacle() (at *yaml.Node, why string) {
	if name := yamlnode.Get(a.entry, "name"); strings.Contains(yamlnode.Text(name), "{") {
		return name, "its name is a pattern"
	}
	for _, operation := range a.operations() {
		alias, _ := cutAlias(yamlnode.TextAt(operation, "from"))
		isThisRepository := slices.ContainsFunc(yamlnode.Items(a.generator.Spec("sources")), func(source *yaml.Node) bool {
			return yamlnode.TextAt(source, "alias") == alias && resolve(a.cluster, a.generator, source).isThisRepository(a.cluster)
		})
		if !isThisRepository {
			return operation, "it copies from a source that is not known to be this repository; if it is, give its URL with --repository"
		}
		if strategy := yamlnode.Get(operation, "strategy"); cmp.Or(yamlnode.Text(strategy), "Overwrite") != "Overwrite" {
			return strategy, "it merges or unpacks files"
		}
	}
	return nil, ""
}

func (a artifact) operations() []*yaml.Node { return yamlnode.Items(yamlnode.Get(a.entry, "copy")) }

// cutAlias splits @ALIAS/PATH.
func cutAlias(text string) (alias, rest string) {
	alias, rest, _ = strings.Cut(strings.TrimPrefix(text, "@"), "/")
	return alias, rest
}

func (a artifact) folders(wanted string) (folders []string) {
	for _, operation := range a.operations() {
		_, from := cutAlias(yamlnode.TextAt(operation, "from"))
		_, to := cutAlias(yamlnode.TextAt(operation, "to"))
		below, err := filepath.Rel(path.Clean("/"+to), path.Clean("/"+wanted))
		if folder, isWhole := strings.CutSuffix(from, "**"); isWhole && err == nil && filepath.IsLocal(below) {
			folders = append(folders, checkout{cluster: a.cluster}.folders(path.Join(folder, below))...)
		}
	}
	return folders
}

func (a artifact) within(o gitops.Object, at *yaml.Node, noun string, build func(opened) (unit.Built, error)) (unit.Built, error) {
	input, name := a.cluster.Input, yamlnode.TextAt(a.entry, "name")
	top := filepath.Join(input.Root(), artifactFolder)
	copies := &copies{from: input.Files, top: top, changes: map[string]files.Change{top: {NewFolder: true}}}
	for _, operation := range a.operations() {
		if !copies.add(a.cluster.Repository, operation) {
			from := yamlnode.Get(operation, "from")
			_, pattern := cutAlias(yamlnode.Text(from))
			return unit.Failed(a.cluster.Repository.Absent(a.generator, from, "path", pattern)), nil
		}
	}
	withCopies := input.With(copies.changes)
	if !input.Postpones() { // a focus on files does not know them under their new paths
		withCopies = withCopies.Unfocused()
	}
	wanted := filepath.Join(top, filepath.Clean("/"+yamlnode.Text(at)))
	if !files.Exists(withCopies.Files, wanted) {
		f := o.Invalid(at, "the %s %q does not exist in the artifact %q", noun, yamlnode.Text(at), name)
		return unit.Failed(f.WithHelp(gitops.NearestName(withCopies.Files, wanted))), nil
	}
	built, err := build(opened{input: withCopies, top: top, path: wanted})
	originals := unit.Built{Reads: copies.originalsOf(built.Reads)}
	return unit.Merge(built.Relocate(copies.originalPlace).Abbreviate(top, artifactFolder), originals), err
}
