package bootstrap

import (
	"bytes"
	"cmp"
	"path/filepath"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// Sync is a FluxInstance's sync, which creates a source and a Kustomization of one name. Unknown fields are empty.
type Sync struct {
	Kind, Namespace, Name string
	URL, Ref, Path        string
}

func (s Sync) creates(kind, namespace, name string) bool {
	isOfKind := kind == deployer.FluxKustomization.Kind || kind == s.Kind || s.Kind == "" && deployer.IsSyncSource(kind)
	isInNamespace := s.Namespace == "" || namespace == "" || s.Namespace == namespace
	return isOfKind && isInNamespace && name == cmp.Or(s.Name, s.Namespace, namespace)
}

// Find returns the sync that may create the named source or Kustomization.
// If several may, and their URLs or refs differ, the result has no URL.
func Find(input *load.Input, kind, namespace, name string) (found Sync, exists bool) {
	for _, s := range allIn(input) {
		switch {
		case !s.creates(kind, namespace, name):
		case !exists:
			found = s
			exists = true
		case s.URL != "" && (s.URL != found.URL || s.Ref != found.Ref):
			found.URL = ""
		}
	}
	return found, exists
}

// Paths lists the paths of the syncs that may create the named source. Each cluster's sync has its own.
func Paths(input *load.Input, kind, namespace, name string) (paths []string) {
	for _, s := range allIn(input) {
		if s.Path != "" && s.creates(kind, namespace, name) {
			paths = append(paths, s.Path)
		}
	}
	return paths
}

// allIn lists the syncs in the input's whole checkout. It searches only once.
func allIn(input *load.Input) []Sync {
	type syncsOfInput struct{}
	all, _ := load.Once(input, syncsOfInput{}, func() (all []Sync, _ error) {
		terraform := map[string][]byte{}
		for path, text := range SmallFiles(input) {
			if isTerraform(path) {
				terraform[filepath.Dir(path)] = append(terraform[filepath.Dir(path)], text...)
			} else {
				all = append(all, inYAML(text)...)
			}
		}
		for _, module := range terraform { // these differ only by name, so their order does not matter
			all = append(all, inTerraform(module)...)
		}
		return all, nil
	})
	return all
}

// inYAML finds the syncs in FluxInstances, and in the flux-instance chart's values wherever they are:
// in a file of their own, a release or a helmfile.
func inYAML(text []byte) (all []Sync) {
	if !bytes.Contains(text, []byte("sync:")) || !bytes.Contains(text, []byte("nstance")) {
		return nil
	}
	for _, document := range yamltext.NewText("", text).Documents() {
		root := document.Parse().Root
		ownNamespace := yamlnode.TextAt(root, "metadata", "namespace")
		if yamlnode.TextAt(root, "kind") == deployer.FluxInstance.Kind {
			all = appendSync(all, yamlnode.Get(root, "spec", "sync"), ownNamespace)
		}
		releaseNamespace := cmp.Or(
			yamlnode.TextAt(root, "spec", "targetNamespace"),
			yamlnode.TextAt(root, "spec", "destination", "namespace"),
			ownNamespace,
		)
		yamlnode.Walk(root, func(key string, n *yaml.Node) bool {
			if key == "instance" {
				all = appendSync(all, yamlnode.Get(n, "sync"), releaseNamespace)
			}
			return true
		})
	}
	return all
}

func appendSync(all []Sync, sync *yaml.Node, namespace string) []Sync {
	if !yamlnode.IsMapping(sync) {
		return all
	}
	text := func(key string) string { return yamlnode.TextAt(sync, key) }
	return append(all, Sync{
		Kind:      cmp.Or(text("kind"), "GitRepository"),
		Namespace: namespace,
		Name:      text("name"),
		URL:       text("url"),
		Ref:       text("ref"),
		Path:      text("path"),
	})
}

var (
	instanceWord = lazy.Regexp(`FluxInstance|flux-instance|flux-operator-bootstrap`)
	namesSync    = lazy.Regexp(`sync\.name|\bsync *[=:][^}]*\bname\b`)
	// assignedName matches a name that is assigned, in HCL or in YAML that the HCL holds.
	assignedName = lazy.Regexp(`(?m)(?:=\s*"|\bname(?:space)?: *"?)([a-z0-9][a-z0-9.-]*)(?:"|$)`)
)

// inTerraform guesses the syncs of a Terraform module without evaluating it. In a module that installs Flux,
// any assigned name may be the sync's name or, if the module gives the sync none, its namespace.
func inTerraform(module []byte) (all []Sync) {
	if !instanceWord().Match(module) {
		return nil
	}
	hasName := namesSync().Match(module)
	for _, match := range assignedName().FindAllSubmatch(module, -1) {
		if hasName {
			all = append(all, Sync{Name: string(match[1])})
		} else {
			all = append(all, Sync{Namespace: string(match[1])})
		}
	}
	return all
}
