package argocd

import (
	"bytes"
	"cmp"
	"encoding/json"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/base/wildcard"
	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/plain"
	"github.com/slipway-krm/slipway/internal/build/snapshot"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// skipMarker makes Argo CD skip a file that contains it anywhere.
const skipMarker = "+argocd:skip-file-rendering"

// directory builds a folder of plain manifests. In Argo CD's patterns, * also matches a slash.
func (s *source) directory() (unit.Built, error) {
	names, err := s.cluster.Input.Tree(s.folder)
	if err != nil {
		return unit.Built{}, err
	}
	isIncluded := wildcard.Text(cmp.Or(s.text("directory", "include"), "*"))
	isExcluded := wildcard.Text(s.text("directory", "exclude"))
	recurses := yamlnode.IsTrue(s.get("directory", "recurse"))
	takesAll := yamlnode.IsTrue(s.get("directory", "disableExtensionFilter"))
	var parts []unit.Built
	for _, name := range names {
		hasExtension := slices.Contains([]string{".yaml", ".yml", ".json", ".jsonnet"}, path.Ext(name))
		isTooDeep := !recurses && strings.Contains(name, "/")
		if isTooDeep || !takesAll && !hasExtension || !isIncluded(name) {
			continue
		}
		part, err := s.file(filepath.Join(s.folder, name), isExcluded(name))
		if err != nil {
			return unit.Built{}, err
		}
		parts = append(parts, part)
	}
	return unit.Merge(parts...), nil
}

func (s *source) file(path string, isExcluded bool) (unit.Built, error) {
	if !files.Within(s.files(), s.top, path) {
		if isExcluded {
			return unit.Built{}, nil
		}
		return leftOut(s.Invalid(s.get("path"), "%s is a link that leads out of the repository", path)), nil
	}
	switch file, err := snapshot.Source(s.files(), path); {
	case err != nil:
		return unit.Built{}, err
	case isExcluded || bytes.Contains(file.Text, []byte(skipMarker)):
		s.skip(file, s.files().RealPath(path))
	case filepath.Ext(path) == ".jsonnet":
		f := s.Unchecked(s.get("path"), "%s is Jsonnet, so it was not checked", path)
		return leftOut(f.WithHelp("evaluate it, and pipe the result into slipway lint")), nil
	case isKustomization(file):
		f := s.Invalid(s.get("directory"), "the directory takes in %s as an object, which no cluster accepts", path)
		const help = "exclude it, or leave out the directory settings so that the kustomization is built"
		return leftOut(f.WithHelp(help)), nil
	default:
		return s.manifests(file, path), nil
	}
	return unit.Built{}, nil
}

// manifests builds a file that has objects, even broken ones. It reports any other file on which Argo CD fails.
func (s *source) manifests(file *yamltext.Source, path string) (built unit.Built) {
	isTaken := isTakenForManifests(file)
	if isTaken {
		built = unit.Built{Sources: []*yamltext.Source{file}, Reads: []string{s.files().RealPath(path)}}
	}
	if fault := whyArgoCDFails(file, isTaken); fault != "" {
		built.Findings = append(built.Findings, s.failsOn(path, fault))
	}
	return built
}

// failsOn makes the finding for a file on which Argo CD fails. That is only unchecked if the cluster has a plugin,
// which may discover the folder by its own rules, as plugins for Jsonnet's tools do.
func (s *source) failsOn(path, fault string) finding.Finding {
	name, _ := filepath.Rel(s.folder, path) // the file is within the folder
	f := s.Invalid(s.get("path"), "Argo CD fails on %s, which %s", path, fault)
	pluginKeywords := []string{"ConfigManagementPlugin", "argocd-cmp-cm"}
	if !isSet(s.get("directory")) && slices.ContainsFunc(pluginKeywords, s.cluster.Mentions) {
		f = f.WithRule(finding.Unchecked).WithMessage(f.Message() + ", unless a plugin builds the folder")
	}
	return f.WithHelp("if it is not to be deployed, add " + filepath.ToSlash(name) + " to directory.exclude")
}

// whyArgoCDFails says why Argo CD fails on a file. It returns "" if Argo CD does not,
// or if the file is taken as manifests and so gets findings of its own.
func whyArgoCDFails(file *yamltext.Source, isTaken bool) string {
	isJSON := filepath.Ext(file.Name) == ".json"
	if isTaken && !isJSON {
		return ""
	}
	var root *yaml.Node
	if tree := gitops.FirstTree(file); tree != nil {
		root = tree.Root
	}
	items := yamlnode.Get(root, "items")
	isEmptyList := items != nil && yamlnode.IsEmpty(items) && !yamlnode.IsMapping(items)
	switch {
	case isTaken && root == nil:
		return ""
	case isJSON && !json.Valid(bytes.TrimPrefix(file.Text, []byte("\ufeff"))):
		return "is not one value of JSON"
	case isTaken, isEmptyList:
		return ""
	case kindOf(root) != "":
		return "it takes for an object since it has a kind"
	case isJSON:
		return "is JSON but no object of Kubernetes"
	}
	return ""
}

// kindOf returns a document's kind, or "" if Argo CD does not read the document as an object.
func kindOf(root *yaml.Node) string {
	if kind := yamlnode.Get(root, "kind"); kind != nil && kind.Tag == yamlnode.StringTag {
		return kind.Value
	}
	return ""
}

// leftOut is the build of a file whose objects are missing from the unit.
func leftOut(why finding.Finding) unit.Built {
	return unit.Built{Findings: []finding.Finding{why}, Missing: unit.SomeObjects}
}

// skip keeps a file that is excluded on purpose from being judged alone.
// A file with Argo CD's own objects is still judged, since it may be a root.
func (s *source) skip(file *yamltext.Source, real string) {
	if !plain.HoldsManifests(file) || bytes.Contains(file.Text, []byte(deployer.Application.Group+"/v1")) {
		return
	}
	s.extra.Reads = append(s.extra.Reads, real)
	type skippedKey string // each file is counted once
	_, _ = load.Once(s.cluster.Input, skippedKey(real), func() (bool, error) {
		s.cluster.Input.PassOver()
		return true, nil
	})
}

// isKustomization is false for a kustomization without a kind, since Argo CD skips such a file.
func isKustomization(file *yamltext.Source) bool {
	hasName := slices.Contains(manifest.KustomizationNames, filepath.Base(file.Name))
	if !hasName || !bytes.Contains(file.Text, []byte("kustomize.config.k8s.io/")) {
		return false
	}
	tree := gitops.FirstTree(file)
	return tree != nil && yamlnode.Get(tree.Root, "kind") != nil
}

// isTakenForManifests reports whether Argo CD reads a file as manifests. That includes a broken file
// that mentions apiVersion, kind and metadata, since Argo CD fails on such a file and does not skip it.
func isTakenForManifests(file *yamltext.Source) bool {
	has := func(word string) bool { return bytes.Contains(file.Text, []byte(word)) }
	if has("apiVersion:") && has("kind:") && has("metadata:") || plain.HoldsManifests(file) {
		return true
	}
	// An object in JSON may contain a template, and so have been mistaken for one above.
	tree := gitops.FirstTree(file)
	return tree != nil && kindOf(tree.Root) != "" && yamlnode.Get(tree.Root, "metadata") != nil
}
