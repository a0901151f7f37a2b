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

// This file tells an editor what the paths and the variables lead to.

func pathsOfKustomization(source contents, o gitops.Object) []unit.FileField {
	path := o.Spec("path")
	targetsOf := func(n *yaml.Node) []string {
		return filesIn(source, o, path, func(at opened) string {
			if n == path {
				return at.path
			}
			return filepath.Join(at.path, n.Value)
		})
	}
	return o.Paths(targetsOf, append([]*yaml.Node{path}, yamlnode.Items(o.Spec("components"))...)...)
}

func (r *helmReleaseBuilder) paths() []unit.FileField {
	valuesFiles := yamlnode.Items(yamlnode.Get(r.chart, "valuesFiles"))
	return r.owner.Paths(r.targetsOf, append([]*yaml.Node{yamlnode.Get(r.chart, "chart")}, valuesFiles...)...)
}

// targetsOf takes the chart's name or an entry of its valuesFiles.
func (r *helmReleaseBuilder) targetsOf(n *yaml.Node) []string {
	name := yamlnode.Get(r.chart, "chart")
	choose := func(at opened) string {
		if n == name {
			return at.path
		}
		return at.valuesFile(n)
	}
	if r.source.target.Exists() && r.source.kind == "HelmRepository" {
		if folder, _ := r.find(r.inHelmRepository()); folder != "" {
			return []string{choose(opened{top: folder, path: folder})}
		}
	} else if source, _ := contentsOf(r.cluster, r.source); source != nil {
		return filesIn(source, r.owner, name, choose)
	}
	return nil
}

// filesIn opens a path of a source, and gives the files of a checkout or the cache that a file chosen there may be.
// The file goes as the read of a build, since that is led back from a copy or from another ref.
func filesIn(source contents, o gitops.Object, path *yaml.Node, choose func(opened) string) []string {
	built, _ := source.within(o, path, "path", func(at opened) (unit.Built, error) { // only a build can fail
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

// definer takes the real paths that the Kustomization has read, and those that it will at a later ref.
func (v *variables) definer(reads, mayRead []string) unit.Definer {
	return func(use unit.Use) []finding.Location {
		name := variableAt(use.Line, use.Offset)
		value, isDefined := v.values[name]
		if !isDefined || deployer.DisablesSubstitution(yamlnode.Get(use.Root, "metadata")) {
			return nil
		}
		isRead := slices.Contains(reads, use.File) || slices.Contains(mayRead, use.File)
		if !isRead && !slices.Contains(reads, use.Beside) && !v.isInOwnPatch(name, use) {
			return nil
		}
		return []finding.Location{value.holder.LocationOfKey(value.node)}
	}
}

// isInOwnPatch reports whether a variable is used in the Kustomization's patches, and no parent has filled it in there.
func (v *variables) isInOwnPatch(name string, use unit.Use) bool {
	isInPatches := slices.ContainsFunc(use.Steps, func(step yamlnode.Step) bool { return step.Key() == "patches" })
	return isInPatches && v.cluster.Spells(v.owner, v.owner.Spec("patches"), "${"+name, use)
}

// variableAt names the variable of the innermost ${...} that holds an offset or ends at it. It may be empty.
func variableAt(line string, offset int) (name string) {
	for start := range startsOfUses(line[:min(len(line), offset+len("${"))]) {
		use := useAtStart([]byte(line[start:]))
		if names := variablesIn(use); len(names) > 0 && offset <= start+len(use) {
			name = names[0]
		}
	}
	return name
}
