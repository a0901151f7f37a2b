package kustomize

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/snapshot"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// runs are those of kustomize itself. They know nothing of where a request was written,
// so a result also serves a request whose text has only moved.
var runs = snapshot.Func[[sha256.Size]byte, output]{Name: "kustomize"}

// output is what "kustomize build" prints.
type output struct {
	text []byte
	// indices has the number of each document, by its offset.
	indices map[int]int
	// origins has the path of each document's file, or "" where that is not known.
	origins []string
}

// print gives the objects of a kustomization that nothing is known to stop.
func (p *project) print(root *layer) (buildResult, error) {
	printed, err := p.memoize(root, false, func(from files.Files) (output, error) {
		printed, err := newView(p, root, from, newStandIns(p.input.Memo, root)).print()
		if err != nil { // a stand-in may be the cause, or be quoted
			return newView(p, root, from, nil).print()
		}
		return printed, nil
	})
	if err != nil {
		return buildResult{}, err
	}
	source := &yamltext.Source{Name: root.path, SortsAs: p.input.Files.RealPath(root.path), Text: printed.text}
	return buildResult{source: source, sourceMap: newSourceMap(p, root, printed)}, nil
}

// memoize runs kustomize, unless it has been run on the same files with the same additions.
func (p *project) memoize(root *layer, forOrigins bool, run func(files.Files) (output, error)) (output, error) {
	var read []*file
	key := fmt.Appendf(nil, "%t %t\n", forOrigins, p.mayLeaveFolders())
	for _, l := range root.all() {
		key = fmt.Appendf(key, "%q\n", l.folder)
		for _, f := range l.files() {
			key = fmt.Appendf(key, "%q %t\n", f.path, f.resource)
			read = append(read, f)
		}
	}
	if root.added != nil {
		withAdditions, _ := json.Marshal(root.Kustomization) // it was decoded from the same form
		key = append(key, withAdditions...)
	}
	for _, r := range root.releases {
		key = fmt.Appendf(key, "%x\n", sha256.Sum256(r.file.soundText()))
	}
	return load.Memoize(p.input, runs, sha256.Sum256(key), func(from files.Files) (output, error) {
		for _, f := range read {
			_, _ = from.Read(f.path) // kustomize is shown other text for some, which depends on their own
		}
		return run(from)
	})
}

// mayLeaveFolders says that a kustomization may name files outside its folder. The request's boundary has been checked.
func (p *project) mayLeaveFolders() bool { return p.request != nil && p.request.Boundary != "" }

// run calls kustomize.
func (v *view) run() (_ resmap.ResMap, err error) {
	defer holdGlobals(v.root)()
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("kustomize crashes: %v", cause)
		}
	}()
	options := krusty.MakeDefaultOptions()
	options.Reorder = krusty.ReorderOptionUnspecified // the order that the kustomize command uses
	if v.project.mayLeaveFolders() {
		options.LoadRestrictions = types.LoadRestrictionsNone
	}
	// An absolute path cannot be taken for a repository's URL.
	return krusty.MakeKustomizer(options).Run(v, v.root.folder)
}

// managedBy is what the kustomize program of the linked release writes. Its library would write the version of Slipway's own build.
const managedBy = "kustomize-v5.8.1"

func (v *view) print() (output, error) {
	resources, err := v.run()
	if err == nil {
		err = v.project.restoreOrigins(v.root, resources)
	}
	if err != nil {
		return output{}, err
	}
	printed := output{indices: map[int]int{}}
	for i, resource := range resources.Resources() {
		if slices.Contains(v.root.BuildMetadata, types.ManagedByLabelOption) {
			if err := resource.PipeE(kyaml.SetLabel(konfig.ManagedbyLabelKey, managedBy)); err != nil {
				return output{}, err
			}
		}
		text, origin, err := v.standIns.print(resource)
		if err != nil {
			return output{}, err
		}
		if i > 0 {
			printed.text = append(printed.text, "---\n"...)
		}
		printed.indices[len(printed.text)] = i
		printed.origins = append(printed.origins, origin)
		printed.text = append(printed.text, text...)
	}
	return printed, nil
}
