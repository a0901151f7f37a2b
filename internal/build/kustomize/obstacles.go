package kustomize

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/kube/secret"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// obstaclesIn lists the faults of a layer that are known to stop a build before it starts.
func (b *build) obstaclesIn(l *layer) (findings []finding.Finding) {
	if !l.isReadable() {
		findings = l.faults()
	} else if l.err != nil || l.strictErr != nil && !b.decodesLeniently(l) {
		findings = l.fieldFaults()
	}
	findings = slices.Concat(findings, l.absentBases(), l.refused, flatMap(l.settings, (*file).faults))
	for _, p := range l.patches() {
		for _, fault := range p.faults {
			fault = fault.WithHelp(strings.TrimSuffix("it is in a patch; "+fault.Help(), "; "))
			// A patch that cannot be read does not say whether it is for a Secret.
			findings = append(findings, fault.In(p.inFile(fault.Location())).OnSecret())
		}
	}
	return findings
}

// missingEntries reports the entries that name nothing, unless a program may create their files before the build.
func (b *build) missingEntries(l *layer) (findings []finding.Finding) {
	for _, entry := range l.missing {
		if !b.isPreprocessed() || !l.mayBePreprocessed(entry) {
			findings = append(findings, l.missingEntry(entry))
		}
	}
	return findings
}

// fieldFaults says where and why kustomize cannot decode the kustomization, which its own error does not.
func (l *layer) fieldFaults() (findings []finding.Finding) {
	for _, root := range l.roots() {
		for _, fault := range yamlnode.Decode(root.Node, &types.Kustomization{}) {
			steps := root.Steps(fault.Node)
			if fault.Unknown && strings.EqualFold(fault.Meant, steps[len(steps)-1].Key()) {
				continue // kustomize ignores the case of field names
			}
			f := finding.New(finding.KustomizeBuild, doesNotBuild, fault.Message).WithHelp(fault.Help)
			findings = append(findings, f.At(root.NodeLocation(steps)))
		}
	}
	if findings != nil {
		return findings
	}
	refusal := l.refusal(buildError{text: cmp.Or(l.err, l.strictErr).Error()}).At(l.nodeLocationOf(""))
	if l.CheckEmpty() != nil { // all its entries may have been commented out
		refusal = refusal.DependingOnContext()
	}
	return []finding.Finding{refusal}
}

// entryName quotes an entry for a message, unless it may be a secret literal in the wrong list.
func entryName(entry string, at finding.NodeLocation) string {
	if document := at.Span.Document; document == nil || !secret.Read(document.Parse()).IsPublic(at.Span) {
		return "the file that this entry names"
	}
	return strconv.Quote(entry)
}

func (l *layer) missingEntry(entry string) finding.Finding {
	at := l.nodeLocationOf(entry)
	path := l.pathOf(entry)
	switch {
	case files.IsFolder(l.from, path) && load.KustomizationIn(l.from, path) == "":
		f := finding.New(finding.KustomizeBuild, "the folder %q has no kustomization", entry).At(at)
		for _, name := range manifest.KustomizationNames {
			if omission := files.OmissionOf(l.from, filepath.Join(path, name)); omission != nil {
				return unit.Omitted(f, omission)
			}
		}
		return f
	case files.Exists(l.from, path):
		return finding.New(finding.KustomizeBuild, "%q is not a file that kustomize can read here", entry).At(at)
	}
	absent := finding.New(finding.KustomizeBuild, "%s does not exist", entryName(entry, at))
	absent = absent.At(at).WithHelp(load.DidYouMean(l.from, path))
	if omission := files.OmissionOf(l.from, path); omission != nil {
		return unit.Omitted(absent, omission)
	}
	if !filepath.IsLocal(entry) {
		return absent.DependingOnContext()
	}
	return absent
}

// componentAlone returns the finding for a component that is not built,
// since its patches and references need the objects of a parent.
func (l *layer) componentAlone() finding.Finding {
	const message = "only the resources of this component were checked, since no kustomization in the input uses it"
	f := finding.New(finding.Unchecked, message)
	return f.WithHelp("run slipway lint on a kustomization that does").At(l.nodeLocationOf(types.ComponentKind))
}
