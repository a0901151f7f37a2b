package kustomize

import (
	"encoding/json"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/types"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// decode decodes a kustomization as kustomize does. If that fails, it tries as Flux decodes the one at its path,
// which accepts a number or a boolean for a string. Flux also drops unknown fields, but dropsUnknown is set
// only if a request says that Flux builds the folder.
func (l *layer) decode(text []byte, dropsUnknown bool) error {
	if l.strictErr = l.Unmarshal(text); l.strictErr == nil {
		return nil
	}
	unmarshal := sigsyaml.UnmarshalStrict
	if dropsUnknown {
		unmarshal = sigsyaml.Unmarshal
	}
	var lenient types.Kustomization
	if unmarshal(text, &lenient) != nil {
		return l.strictErr
	}
	l.Kustomization = lenient
	return nil
}

// decodesLeniently reports whether a layer is the root of a build that Flux makes, and so is decoded leniently.
// Without a request, Flux's own objects in the build are the sign of that.
func (b *build) decodesLeniently(l *layer) bool {
	if b.request != nil {
		return l == b.root && b.request.IsLenient
	}
	return l == b.root && b.hasFluxObjects()
}

// lenientFaults reports where lenient decoding changed or dropped what the kustomization says.
func (b *build) lenientFaults() (findings []finding.Finding) {
	l := b.root
	if l.strictErr == nil || l.err != nil || !b.decodesLeniently(l) {
		return nil
	}
	for _, root := range l.file.roots() {
		for _, fault := range yamlnode.Decode(root.Node, &types.Kustomization{}) {
			if f, matters := lenientFault(root, fault); matters {
				findings = append(findings, f.At(root.NodeLocation(root.Steps(fault.Node))))
			}
		}
	}
	return findings
}

func lenientFault(root *manifest.Object, fault yamlnode.Fault) (_ finding.Finding, matters bool) {
	if !fault.Unknown {
		written := fault.Node.Value
		taken := asFluxString(fault.Node)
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
	f := finding.New(rule, "Flux drops the unknown field %q", key).WithHelp(fault.Help)
	return f, !strings.EqualFold(fault.Meant, key)
}

// asFluxString returns what Flux makes of a scalar in a string field.
func asFluxString(n *yaml.Node) (text string) {
	_ = sigsyaml.Unmarshal([]byte(n.Value), &text) // the whole file has been read in this way
	return text
}

// decodeEach decodes one value or a list of them as kustomize would. It leaves errors for kustomize to report.
func decodeEach[T any](n *yaml.Node) (values []T) {
	if yamlnode.IsMapping(n) {
		n = yamlnode.NewList(n)
	}
	if yamlnode.IsList(n) {
		_ = json.Unmarshal(yamlnode.AppendJSON(nil, n), &values)
	}
	return values
}

// getFolded is like yamlnode.Get, but ignores the key's case, as kustomize does in a plugin's configuration.
func getFolded(n *yaml.Node, key string) (found *yaml.Node) {
	for written, value := range yamlnode.Entries(n) {
		if strings.EqualFold(written, key) {
			found = value
		}
	}
	return found
}
