package render

import (
	"cmp"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/placeholder"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

const sopsHelp = "make the edit with sops, or leave the file out with --exclude"

// seal pairs an encrypted object as it was read with the copy that is edited.
type seal struct{ before, after *manifest.Object }

// sealsOf lists the encrypted objects. It must be called before any object is removed from the edited tree.
func sealsOf(input, edited *manifest.Parsed) (seals []seal) {
	for i, object := range input.Objects {
		if checksumOf(object.Node) != "" || isSealedSecret(object) {
			seals = append(seals, seal{object, edited.Objects[i]})
		}
	}
	// In a List, SOPS keeps its metadata beside the items, not in them.
	if len(input.Objects) > 0 && input.Objects[0].Node != input.Root && checksumOf(input.Root) != "" {
		seals = append(seals, seal{manifest.WholeTree(input.Tree), manifest.WholeTree(edited.Tree)})
	}
	return seals
}

func checksumOf(n *yaml.Node) string { return yamlnode.TextAt(n, "sops", "mac") }

func isSealedSecret(o *manifest.Object) bool { return o.Is("bitnami.com", "SealedSecret") }

// brokenSeals reports the objects that are still in the edited tree and can no longer be decrypted.
func brokenSeals(seals []seal, edited *manifest.Parsed) (findings []finding.Finding) {
	if len(seals) == 0 {
		return nil
	}
	remains := map[*yaml.Node]bool{edited.Root: true}
	for _, object := range edited.Objects {
		remains[object.Node] = true
	}
	for _, s := range seals {
		switch {
		case !remains[s.after.Node]:
		case s.breaksChecksum():
			at := cmp.Or(s.after.Get("sops", "mac"), s.after.Node)
			f := s.after.Finding(finding.Sealed, at, "the edit breaks this file's SOPS checksum")
			findings = append(findings, f.WithHelp(sopsHelp))
		case s.breaksScope():
			const help = "seal it again with kubeseal, for its new place or with --scope cluster-wide"
			at := cmp.Or(s.after.Get("metadata", "namespace"), s.after.Node)
			f := s.after.Finding(finding.Sealed, at, "%s", s.describeScope())
			findings = append(findings, f.WithHelp(help))
		}
	}
	return findings
}

func (s seal) breaksChecksum() bool {
	return checksumOf(s.before.Node) != "" && !slices.Equal(checksummed(s.before.Node), checksummed(s.after.Node))
}

// checksummed lists what decryption depends on: the values in their order, and the path of each encrypted value.
func checksummed(root *yaml.Node) []string {
	values := []string{checksumOf(root)}
	onlyEncrypted := yamlnode.IsTrue(yamlnode.Get(root, "sops", "mac_only_encrypted"))
	var visit func(path string, n *yaml.Node)
	visit = func(path string, n *yaml.Node) {
		switch {
		case placeholder.In(n.Value, placeholder.Encrypted):
			values = append(values, path+n.Value)
		case n.Kind == yaml.ScalarNode && !onlyEncrypted:
			values = append(values, n.Value)
		}
		for key, value := range yamlnode.Entries(n) {
			if n != root || key != "sops" {
				visit(path+key+":", value)
			}
		}
		for _, item := range yamlnode.Items(n) {
			visit(path, item)
		}
	}
	visit("", root)
	return values
}

// breaksScope reports whether the edit changes the name or namespace that a SealedSecret was sealed for.
// That is no problem if a patch has also replaced all the encrypted values.
func (s seal) breaksScope() bool {
	if !isSealedSecret(s.before) || scopeOf(s.before) == scopeOf(s.after) {
		return false
	}
	now := yamlnode.Lookup(s.after.Get("spec", "encryptedData"))
	for key, value := range yamlnode.Entries(s.before.Get("spec", "encryptedData")) {
		if yamlnode.Equal(value, now(key)) {
			return true
		}
	}
	return len(yamlnode.Keys(s.after.Get("spec", "encryptedData"))) == 0
}

// scope is the namespace and name that a SealedSecret's values are bound to. Each is * if they are not bound to it.
type scope struct{ namespace, name string }

func scopeOf(o *manifest.Object) scope {
	namespace := cmp.Or(o.Namespace(), yamlnode.TextAt(o.Node, "spec", "template", "metadata", "namespace"))
	switch {
	case o.Annotation("sealedsecrets.bitnami.com/cluster-wide") == "true":
		return scope{"*", "*"}
	case o.Annotation("sealedsecrets.bitnami.com/namespace-wide") == "true":
		return scope{namespace, "*"}
	}
	return scope{namespace, o.Name()}
}

func (s seal) describeScope() string {
	switch before, after := scopeOf(s.before), scopeOf(s.after); {
	case before.name != after.name:
		return "the edit changes the name or the scope that this was sealed for, so it can no longer be unsealed"
	case before.namespace == "":
		const message = "this does not say which namespace it was sealed for, and cannot be unsealed unless that is %q"
		return fmt.Sprintf(message, after.namespace)
	default:
		const message = "this was sealed for namespace %q, and cannot be unsealed in %q"
		return fmt.Sprintf(message, before.namespace, after.namespace)
	}
}

// sopsFile identifies the documents that one checksum covers.
type sopsFile struct {
	source   *yamltext.Source
	checksum string
}

// brokenFiles reports the SOPS files that lose some of their documents, or whose documents are reordered.
func (r *run) brokenFiles() (findings []finding.Finding) {
	previous := map[sopsFile][]part{}
	reported := map[sopsFile]bool{}
	for i, result := range r.results {
		if result.checksum == "" {
			continue
		}
		file := sopsFile{r.input.Documents[i].Source, result.checksum}
		above, seen := previous[file]
		previous[file] = result.parts
		partlyDropped := (len(above) == 0) != (len(result.parts) == 0)
		reordered := len(above) > 0 && len(result.parts) > 0 && result.parts[0].rank < above[0].rank
		if seen && !reported[file] && (partlyDropped || reordered) {
			reported[file] = true
			object := manifest.WholeTree(r.input.Parse(i).Tree)
			const message = "dropping or sorting this file's objects breaks its SOPS checksum"
			f := object.Finding(finding.Sealed, object.Get("sops", "mac"), message)
			findings = append(findings, f.WithHelp(sopsHelp))
		}
	}
	return findings
}
