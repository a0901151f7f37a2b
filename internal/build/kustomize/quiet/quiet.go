// Package quiet builds a kustomization without the advice on deprecated fields
// that kustomize prints to os.Stderr. Kustomize has no switch for that, so it
// is shown an equivalent kustomization that lacks those fields.
//
// The right build matters more than silence. Where there is no equivalent, the
// field stays and kustomize prints its line: always for vars, and for the other
// fields with Helm enabled, with transformerAnnotations, and with the rare
// configurations that change what the newer fields do.
package quiet

import (
	"errors"
	"strings"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/kyaml/filesys"
)

// Run builds a folder as krusty does. Several builds may run at once.
func Run(fs filesys.FileSystem, folder string, options *krusty.Options) (resmap.ResMap, error) {
	// A chart takes the namespace of its kustomization, which the rewriting may move.
	if options.PluginConfig != nil && options.PluginConfig.HelmConfig.Enabled {
		return krusty.MakeKustomizer(options).Run(fs, folder)
	}
	shown := &view{FileSystem: fs, steps: map[string]step{}}
	built, err := krusty.MakeKustomizer(options).Run(shown, folder)
	if shown.mayDiffer(err) {
		return krusty.MakeKustomizer(options).Run(fs, folder)
	}
	if err != nil && strings.Contains(err.Error(), stepPrefix) {
		return nil, errors.New(withoutSteps(err.Error()))
	}
	return built, err
}
