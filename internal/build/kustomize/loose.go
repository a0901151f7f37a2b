package kustomize

import (
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/types"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// decode reads a kustomization as kustomize does, or else as Flux reads the one at its path, with a number or a boolean for text.
// Flux also drops unknown fields, but that is taken only if a request says that Flux builds the folder.
func (l *layer) decode(text []byte, dropsUnknown bool) error {
	if l.strictErr = l.Unmarshal(text); l.strictErr == nil {
		return nil
	}
	unmarshal := sigsyaml.UnmarshalStrict
	if dropsUnknown {
		unmarshal = sigsyaml.Unmarshal
	}
	var loose types.Kustomization
	if unmarshal(text, &loose) != nil {
		return l.strictErr
	}
	l.Kustomization = loose
	return nil
}

// readsLoosely holds for the root of what Flux builds. Without a request, Flux's own objects are the sign of that.
func (b *build) readsLoosely(l *layer) bool {
	if b.request != nil {
		return l == b.root && b.request.IsLoose
	}
	return l == b.root && b.hasFluxObjects()
}

// looseFaults reports where a loose kustomization was taken for something other than what it says.
func (b *build) looseFaults() (findings []finding.Finding) {
	l := b.root
	if l.strictErr == nil || l.err != nil || !b.readsLoosely(l) {
		return nil
	}
	for _, root := range l.file.roots() {
		for _, fault := range yamlnode.Decode(root.Node, &types.Kustomization{}) {
			if f, matters := looseFault(root, fault); matters {
				findings = append(findings, f.At(root.NodeLocation(root.Steps(fault.Node))))
			}
		}
	}
	return findings
}

func looseFault(root *manifest.Object, fault yamlnode.Fault) (_ finding.Finding, matters bool) {
	if !fault.Unknown {
		written, taken := fault.Node.Value, textOf(fault.Node)
		f := finding.New(finding.NotAsWritten, "Flux reads %s as %q", written, taken).WithHelp("put it in quotes")
		return f, fault.Node.Kind == yaml.ScalarNode && !strings.EqualFold(written, taken)
	}
	steps := root.Steps(fault.Node)
	key := steps[len(steps)-1].Key()
	if strings.HasPrefix(key, "x-") { // such a field holds anchors, and is meant to be dropped
		return finding.Finding{}, false
	}
	rule := finding.NotAsWritten
	if fault.OnlyTypo != "" { // what was meant is not deployed, and may be pruned
		rule = finding.GitOpsInvalid
	}
	return finding.New(rule, "Flux drops the unknown field %q", key).WithHelp(fault.Help), !strings.EqualFold(fault.Meant, key)
}

// textOf is what Flux makes of a scalar where it wants text.
func textOf(n *yaml.Node) (text string) {
	_ = sigsyaml.Unmarshal([]byte(n.Value), &text) // the whole file has been read in this way
	return text
}
