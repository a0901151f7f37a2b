package flux

import (
	"path/filepath"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// This file answers an editor's "go to definition" for paths and variables.

func fileFieldsOfKustomization(source sourceFiles, o gitops.Object) []unit.FileField {
	path := o.Spec("path")
	targetsOf := func(n *yaml.Node) []string {
		return filesIn(source, o, path, func(at sourcePath) string {
			if n == path {
				return at.path
			}
			return filepath.Join(at.path, n.Value)
		})
	}
	return o.FileFields(targetsOf, append([]*yaml.Node{path}, yamlnode.Items(o.Spec("components"))...)...)
}

func (r *releaseBuilder) fileFields() []unit.FileField {
	valuesFiles := yamlnode.Items(yamlnode.Get(r.chart, "valuesFiles"))
	return r.owner.FileFields(r.targetsOf, append([]*yaml.Node{yamlnode.Get(r.chart, "chart")}, valuesFiles...)...)
}

// targetsOf lists the files that the chart's name, or an entry of its valuesFiles, refers to.
func (r *releaseBuilder) targetsOf(n *yaml.Node) []string {
	name := yamlnode.Get(r.chart, "chart")
	choose := func(at sourcePath) string {
		if n == name {
			return at.path
		}
		return at.valuesFile(n)
	}
	if r.source.target.Exists() && r.source.kind == "HelmRepository" {
		if folder, _ := r.findInCache(r.inHelmRepository()); folder != "" {
			return []string{choose(sourcePath{top: folder, path: folder})}
		}
	} else if source, _ := filesOf(r.cluster, r.source); source != nil {
		return filesIn(source, r.owner, name, choose)
	}
	return nil
}

// filesIn opens a path of a source, and lets choose pick a file there. It lists that file's paths in a checkout or
// the cache. It records the file as a read of a build, since buildAt maps reads back from a copy or a ref.
func filesIn(source sourceFiles, o gitops.Object, path *yaml.Node, choose func(sourcePath) string) []string {
	built, _ := source.buildAt(o, path, "path", func(at sourcePath) (unit.Built, error) { // only a build can fail
		if file := load.MainFile(at.input.Files, choose(at)); file != "" {
			return unit.Built{Reads: []string{at.input.Files.RealPath(file)}}, nil
		}
		return unit.Built{}, nil
	})
	if len(built.Reads) == 0 {
		return nil
	}
	return slices.Concat(built.Reads, built.MayRead)
}

// definer finds the definition of a variable that is used in one of the Kustomization's files.
// reads are the real paths that its build has read, and mayRead those that it will read at a later ref.
func (v *variables) definer(reads, mayRead []string) unit.Definer {
	return func(use unit.VariableUse) []finding.Location {
		name := variableAt(use.Line, use.Offset)
		value, isDefined := v.values[name]
		if !isDefined || deployer.DisablesSubstitution(yamlnode.Get(use.Root, "metadata")) {
			return nil
		}
		isRead := slices.Contains(reads, use.File) || slices.Contains(mayRead, use.File)
		if !isRead && !slices.Contains(reads, use.SiblingKustomization) && !v.isInOwnPatch(name, use) {
			return nil
		}
		return []finding.Location{value.holder.LocationOfKey(value.node)}
	}
}

// isInOwnPatch reports whether a variable is used in the Kustomization's patches, and no parent has substituted it.
func (v *variables) isInOwnPatch(name string, use unit.VariableUse) bool {
	isInPatches := slices.ContainsFunc(use.Steps, func(step yamlnode.Step) bool { return step.Key() == "patches" })
	return isInPatches && v.cluster.IsWrittenAt(v.owner, v.owner.Spec("patches"), "${"+name, use)
}

// variableAt returns the variable of the innermost ${...} that contains an offset or ends at it, or "".
func variableAt(line string, offset int) (name string) {
	for start := range startsOfUses(line[:min(len(line), offset+len("${"))]) {
		use := useAtStart([]byte(line[start:]))
		if names := variablesIn(use); len(names) > 0 && offset <= start+len(use) {
			name = names[0]
		}
	}
	return name
}
