package flux

import (
	"cmp"
	"fmt"
	"path/filepath"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// include is a part of another GitRepository that Flux copies into a source.
type include struct {
	reference
	entry *yaml.Node
	// to is where the files are put, relative to the top of the including source.
	to string
	// tree is nil if the files are not available. Building unavailable then reports why.
	tree        *tree
	unavailable gitops.UnitSpec
}

func (t *tree) findIncludes() (includes []*include) {
	for _, entry := range yamlnode.Items(yamlnode.Get(t.spec(), "include")) {
		name := yamlnode.Get(entry, "repository", "name")
		if name == nil {
			continue // its schema requires one
		}
		named := yamlnode.Put(yamlnode.MappingOf("name", name), "kind", yamlnode.NewString("GitRepository"))
		i := &include{
			reference: resolve(t.cluster, t.target, named),
			entry:     entry,
			to:        cleanBelow(cmp.Or(yamlnode.TextAt(entry, "toPath"), name.Value)),
		}
		i.node = name
		i.open(t.cluster)
		includes = append(includes, i)
	}
	return includes
}

// open finds the included files, or else records why they are not available.
func (i *include) open(cluster *gitops.Cluster) {
	var why string
	switch {
	case i.owner.HasPlaceholder(yamlnode.TextAt(i.entry, "fromPath") + i.to):
		why = "its path is filled in later"
		i.to = "."
	case !yamlnode.IsEmpty(yamlnode.Get(i.spec(), "include")):
		why = "that includes others in turn"
	default:
		i.tree, i.unavailable = treeOf(cluster, i.reference)
		if i.target.Exists() {
			return
		}
		why = "that is not at hand"
	}
	i.unavailable.Build = func() (unit.Built, error) {
		const message = "what is included from %s was not checked, since %s"
		return unit.Failed(i.owner.Unchecked(i.node, message, i.reference, why)), nil
	}
}

// omission explains why a path is missing from an include whose files are not available.
func (i *include) omission() *files.Omission {
	reason := func() string { return fmt.Sprintf("it is included from %s", i.reference) }
	return &files.Omission{IsUncertain: true, Reason: reason}
}

// includeAt returns the include that contains a path, or nil.
func (t *tree) includeAt(below string) *include {
	for _, i := range t.includes {
		if files.Contains(i.to, below) {
			return i
		}
	}
	return nil
}

// includedFiles copies the includes that are available. It returns a failed build if a fromPath does not exist.
func (t *tree) includedFiles() (*copies, *unit.Built) {
	c := &copies{from: t.cluster.Input.Files, top: t.Top(), changes: map[string]files.Change{}}
	for _, i := range t.includes {
		if i.tree == nil {
			continue
		}
		at := yamlnode.Get(i.entry, "fromPath")
		source, failed := i.tree.open(t.target, at, "path", yamlnode.Text(at))
		if failed != nil {
			return nil, failed
		}
		for _, below := range filesBelow(source.input.Files, source.path, ".") {
			c.changes[filepath.Join(t.Top(), i.to, below)] = files.Change{CopyOf: filepath.Join(source.path, below)}
		}
	}
	return c, nil
}

// unknownIncludes returns a build that reports each include that is not available. isNeeded says that the wanted path
// lies within such an include, or is a plain folder that contains one. A folder with a kustomization needs only
// the files that it lists, and its build reports any that are missing.
func (t *tree) unknownIncludes(wanted string) (unknown unit.Built, isNeeded bool) {
	below := cleanBelow(wanted)
	for _, i := range t.includes {
		if i.tree != nil {
			continue
		}
		reason, _ := i.unavailable.Build() // this build only reports, and has no error
		unknown = unit.Merge(unknown, reason)
		folder := t.Path(wanted)
		takesAll := folder == "" || load.KustomizationIn(t.cluster.Input.Files, folder) == ""
		isNeeded = isNeeded || files.Contains(i.to, below) || files.Contains(below, i.to) && takesAll
	}
	return unknown, isNeeded
}
