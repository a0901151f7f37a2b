// Package syncs finds the syncs of FluxInstances that no unit of a cluster makes: those that
// are only given as values of the flux-instance chart, or in Terraform, or in a folder of their own.
// It also finds what else the checkout says outside the input, such as what its scripts install.
package syncs

import (
	"bytes"
	"cmp"
	"iter"
	"path/filepath"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// Sync makes a source and a Kustomization of one name. Whatever is not known of it is empty.
type Sync struct {
	Kind, Namespace, Name string
	URL, Ref, Path        string
}

func (s Sync) makes(kind, namespace, name string) bool {
	isOfKind := kind == deployer.FluxKustomization.Kind || kind == s.Kind || s.Kind == "" && deployer.IsSyncSource(kind)
	isInNamespace := s.Namespace == "" || namespace == "" || s.Namespace == namespace
	return isOfKind && isInNamespace && name == cmp.Or(s.Name, s.Namespace, namespace)
}

// Find gives the sync that may make a source or a Kustomization. It has no URL if several may, and they differ.
func Find(input *load.Input, kind, namespace, name string) (found Sync, exists bool) {
	for _, s := range allIn(input) {
		switch {
		case !s.makes(kind, namespace, name):
		case !exists:
			found, exists = s, true
		case s.URL != "" && (s.URL != found.URL || s.Ref != found.Ref):
			found.URL = ""
		}
	}
	return found, exists
}

// Paths lists those of the syncs that may make a source. Each cluster's sync has its own.
func Paths(input *load.Input, kind, namespace, name string) (paths []string) {
	for _, s := range allIn(input) {
		if s.Path != "" && s.makes(kind, namespace, name) {
			paths = append(paths, s.Path)
		}
	}
	return paths
}

// The search reads little, since it counts against the limit on a run's input. The files that install Flux are small.
const (
	maxFile  = 128 << 10
	maxTotal = 64 << 20
)

// SmallFiles gives the YAML and Terraform files of the input's whole checkout, by their paths from its top.
func SmallFiles(input *load.Input) iter.Seq2[string, []byte] {
	return smallFiles(input, func(path, _ string) bool { return isYAMLOrTerraform(path) })
}

func isYAMLOrTerraform(path string) bool {
	return isTerraform(path) || slices.Contains([]string{".yaml", ".yml"}, filepath.Ext(path))
}

func smallFiles(input *load.Input, isWanted func(path, real string) bool) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		top := cmp.Or(input.Files.CheckoutOf(input.Root()), input.Root())
		paths, _ := input.Tree(top) // what cannot be read has nothing to find
		left := int64(maxTotal)
		for _, path := range paths {
			if !isWanted(path, filepath.Join(top, path)) {
				continue
			}
			info, err := input.Files.Stat(filepath.Join(top, path))
			if err != nil || info.Size() > min(maxFile, left) {
				continue
			}
			left -= info.Size()
			if text, _ := input.Files.Read(filepath.Join(top, path)); !yield(path, text) {
				return
			}
		}
	}
}

// IsMentionedOutside reports whether a file of the checkout that is not among the input's has all of some words.
func IsMentionedOutside(input *load.Input, words ...string) bool {
	type outside struct{}
	texts, _ := load.Once(input, outside{}, func() (texts [][]byte, _ error) {
		isOutside := func(path, real string) bool { return isYAMLOrTerraform(path) && !input.IsListed(real) }
		for _, text := range smallFiles(input, isOutside) {
			texts = append(texts, text)
		}
		return texts, nil
	})
	return slices.ContainsFunc(texts, func(text []byte) bool {
		return !slices.ContainsFunc(words, func(word string) bool { return !bytes.Contains(text, []byte(word)) })
	})
}

func isTerraform(path string) bool {
	return slices.Contains([]string{".tf", ".tofu", ".tfvars"}, filepath.Ext(path))
}

// allIn reads the input's whole checkout, since Flux is seldom installed from the folder that it deploys.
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

// inYAML finds FluxInstances, and the chart's values wherever they stand: in a file of their own, a release or a helmfile.
func inYAML(text []byte) (all []Sync) {
	if !bytes.Contains(text, []byte("sync:")) || !bytes.Contains(text, []byte("nstance")) {
		return nil
	}
	for _, document := range yamltext.NewText("", text).Documents() {
		root := document.Parse().Root
		namespace := cmp.Or(yamlnode.TextAt(root, "spec", "targetNamespace"), yamlnode.TextAt(root, "spec", "destination", "namespace"))
		if yamlnode.TextAt(root, "kind") == deployer.FluxInstance.Kind {
			all = appendSync(all, yamlnode.Get(root, "spec", "sync"), yamlnode.TextAt(root, "metadata", "namespace"))
		}
		yamlnode.Walk(root, func(key string, n *yaml.Node) bool {
			if key == "instance" {
				all = appendSync(all, yamlnode.Get(n, "sync"), cmp.Or(namespace, yamlnode.TextAt(root, "metadata", "namespace")))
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
	kind := cmp.Or(text("kind"), "GitRepository")
	return append(all, Sync{Kind: kind, Namespace: namespace, Name: text("name"), URL: text("url"), Ref: text("ref"), Path: text("path")})
}

var (
	instanceWord = lazy.Regexp(`FluxInstance|flux-instance|flux-operator-bootstrap`)
	namesSync    = lazy.Regexp(`sync\.name|\bsync *[=:][^}]*\bname\b`)
	// assignedName matches a name that is assigned, in HCL or in YAML that the HCL holds.
	assignedName = lazy.Regexp(`(?m)(?:=\s*"|\bname(?:space)?: *"?)([a-z0-9][a-z0-9.-]*)(?:"|$)`)
)

// inTerraform evaluates nothing. In a module that installs Flux, any name may be
// that of the sync or, if the module gives it none, that of the namespace.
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
