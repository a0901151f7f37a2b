package flux

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// decryptKey is the annotation by which an object opts out of decryption.
const decryptKey = deployer.FluxPrefix + "decrypt"

// checkDecryption reports the objects that SOPS has encrypted, if the Kustomization does not decrypt them.
func checkDecryption(cluster *gitops.Cluster, o gitops.Object, built unit.Built) (findings []finding.Finding) {
	mayLackPatch := o.Unit.Missing != unit.Nothing
	if !yamlnode.IsNull(o.Spec("decryption")) || mayLackPatch {
		return nil
	}
	owner := &unit.Unit{Built: built}
	for _, document := range manifest.NewBatch(built.Sources...).Documents {
		if !document.Mentions("sops") && !document.Mentions("Secret") {
			continue
		}
		for _, object := range manifest.Parse(document).Objects {
			findings = append(findings, checkEncrypted(gitops.Object{Object: object, Unit: owner})...)
		}
	}
	for i, f := range findings {
		kustomization := o.LocationOf(o.Get("spec")).String()
		findings[i] = f.WithHelp("add decryption with the provider sops to the Kustomization at " + kustomization)
	}
	if findings != nil && mayGetByPatch(cluster, o, "decryption") {
		const message = "whether its encrypted objects are decrypted was not checked, " +
			"since a patch may add decryption to this Kustomization"
		return []finding.Finding{o.Unchecked(o.Get("spec"), message).WithHelp("lint the folder of the whole cluster")}
	}
	return findings
}

// checkEncrypted reports an encrypted Secret, ConfigMap or Flux object. Other kinds may be meant for an operator that
// decrypts them. Whether Flux rejects a Secret or applies its ciphertext depends on its fields,
// so the message says neither.
func checkEncrypted(o gitops.Object) []finding.Finding {
	const message = "%s is encrypted with SOPS, and its Kustomization has no decryption"
	record := o.Get("sops")
	isSecret := o.Is("", "Secret")
	switch {
	case strings.EqualFold(o.Annotation(decryptKey), "disabled"):
	case record != nil && (isSecret || strings.HasSuffix(o.Group, ".toolkit.fluxcd.io")):
		return []finding.Finding{o.Invalid(record, message, "the "+o.Kind)}
	case record != nil && o.Is("", "ConfigMap"):
		return []finding.Finding{o.FindingAt(finding.NotAsWritten, record, message, "the ConfigMap")}
	case isSecret:
		if value := encryptedFileIn(o); value != nil {
			return []finding.Finding{o.FindingAt(finding.NotAsWritten, value, message, "this value")}
		}
	}
	return nil
}

// sopsMarks are the texts by which Flux recognizes an encrypted file: JSON or binary, dotenv, INI and YAML.
var sopsMarks = []string{`"mac": "ENC[`, "sops_mac=ENC[", "[sops]", "mac: ENC["}

// encryptedFileIn returns a value of a Secret that a generator has taken from an encrypted file, or nil.
func encryptedFileIn(o gitops.Object) *yaml.Node {
	data := dataOf(o)
	for key := range yamlnode.Entries(o.Get("data")) {
		text := key + "=" + data[key].text
		hasMark := func(mark string) bool { return strings.Contains(text, mark) }
		if hasMark("ENC[") && slices.ContainsFunc(sopsMarks, hasMark) {
			return data[key].node
		}
	}
	return nil
}
