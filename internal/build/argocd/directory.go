package argocd

import (
	"bytes"
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/base/wildcard"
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

// skipMarker anywhere in a file makes Argo CD pass over it.
const skipMarker = "+argocd:skip-file-rendering"

// directory takes the files of a folder as they are.
func (s *source) directory() (unit.Built, error) {
	names, err := s.cluster.Input.Tree(s.folder)
	if err != nil {
		return unit.Built{}, err
	}
	var built unit.Built
	isChosen := s.chooser()
	isExcluded := wildcard.Text(s.text("directory", "exclude"))
	for _, name := range names {
		if !isChosen(name) {
			continue
		}
		if err := s.addFile(&built, filepath.Join(s.folder, name), isExcluded(name)); err != nil {
			return unit.Built{}, err
		}
	}
	return built, nil
}

// chooser applies recurse and include to a file's path within the folder. In Argo CD's patterns, * also matches a slash.
func (s *source) chooser() func(name string) bool {
	isIncluded := wildcard.Text(cmp.Or(s.text("directory", "include"), "*"))
	recurses, takesAll := yamlnode.IsTrue(s.get("directory", "recurse")), yamlnode.IsTrue(s.get("directory", "disableExtensionFilter"))
	return func(name string) bool {
		return (recurses || !strings.Contains(name, "/")) &&
			(takesAll || slices.Contains([]string{".yaml", ".yml", ".json", ".jsonnet"}, path.Ext(name))) &&
			isIncluded(name)
	}
}

func (s *source) addFile(built *unit.Built, path string, isExcluded bool) error {
	leaveOut := func(f fault) error {
		built.Findings = append(built.Findings, f.Finding)
		built.Missing = unit.SomeObjects
		return nil
	}
	real := s.files().RealPath(path)
	if !files.Within(s.files(), s.top, path) {
		if isExcluded {
			return nil
		}
		return leaveOut(s.invalid(s.get("path"), "%s is a link that leads out of the repository", path))
	}
	file, err := snapshot.Source(s.files(), path)
	if err != nil {
		return err
	}
	switch {
	case isExcluded || bytes.Contains(file.Text, []byte(skipMarker)):
		s.passOver(file, real)
	case filepath.Ext(path) == ".jsonnet":
		f := s.unchecked(s.get("path"), "%s is Jsonnet, so it was not checked", path)
		return leaveOut(f.withHelp("evaluate it, and pipe the result into slipway lint"))
	case isKustomization(file):
		f := s.report(finding.GitOpsInvalid, s.get("directory"), "the directory takes in %s as an object, which no cluster accepts", path)
		return leaveOut(fault{f}.withHelp("exclude it, or leave out the directory settings so that the kustomization is built"))
	case isTakenForManifests(file):
		built.Sources = append(built.Sources, file)
		built.Reads = append(built.Reads, real)
	}
	return nil
}

// passOver keeps a file that is left out on purpose from being judged alone. One with Argo CD's own objects may be a root, and stays.
func (s *source) passOver(file *yamltext.Source, real string) {
	if !plain.HoldsManifests(file) || bytes.Contains(file.Text, []byte(deployer.Application.Group+"/v1")) {
		return
	}
	s.noted.Reads = append(s.noted.Reads, real)
	type passedOver string
	_, _ = load.Once(s.cluster.Input, passedOver(real), func() (bool, error) {
		s.cluster.Input.PassOver()
		return true, nil
	})
}

// isKustomization is false for a kustomization without a kind, since Argo CD passes over such a file.
func isKustomization(file *yamltext.Source) bool {
	return slices.Contains(manifest.KustomizationNames, filepath.Base(file.Name)) && bytes.Contains(file.Text, []byte("kustomize.config.k8s.io/")) &&
		firstTree(file) != nil && yamlnode.Get(firstTree(file).Root, "kind") != nil
}

// isTakenForManifests includes a broken file that has these three words, since Argo CD then fails on it and does not pass it over.
func isTakenForManifests(file *yamltext.Source) bool {
	has := func(word string) bool { return bytes.Contains(file.Text, []byte(word)) }
	return has("apiVersion:") && has("kind:") && has("metadata:") || plain.HoldsManifests(file)
}
