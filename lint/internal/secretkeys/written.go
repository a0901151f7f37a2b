package secretkeys

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

const externalSecrets = "external-secrets.io"

// Written is what a controller puts into the Secret that it creates for an object.
type Written struct {
	Keys Set
	// Adds means that the keys are added to a Secret that something else creates.
	Adds bool
}

// producers maps each kind whose Secret has predictable keys to the function that predicts them.
var producers = map[schema.GroupKind]func(*manifest.Object, Lookup) *Written{
	{Group: externalSecrets, Kind: "ExternalSecret"}:        byExternalSecret,
	{Group: externalSecrets, Kind: "ClusterExternalSecret"}: byExternalSecret,
	{Group: "bitnami.com", Kind: "SealedSecret"}:            bySealedSecret,
	{Group: "cert-manager.io", Kind: "Certificate"}:         byCertificate,
	// An annotation makes cert-manager create a plain Certificate for these.
	{Group: "networking.k8s.io", Kind: "Ingress"}:         byCertificate,
	{Group: "gateway.networking.k8s.io", Kind: "Gateway"}: byCertificate,
	// An annotation makes OpenShift issue a certificate for a Service.
	{Kind: "Service"}: func(*manifest.Object, Lookup) *Written { return &Written{Keys: Set{"tls.crt", "tls.key"}} },
}

// WrittenFor returns what a controller writes for an object, or nil if its kind is not known to produce a Secret.
func WrittenFor(o *manifest.Object, lookup Lookup) *Written {
	read := producers[o.GroupKind()]
	if read == nil {
		return nil
	}
	written := read(o, lookup)
	if len(written.Keys) == 0 { // the object is a patch, or is filled in later
		written.Keys = Set{unknown}
	}
	return written
}

// ExternalSpec returns the spec of an ExternalSecret, or of those that a ClusterExternalSecret creates, or else nil.
func ExternalSpec(o *manifest.Object) *yaml.Node {
	switch {
	case o.Is(externalSecrets, "ExternalSecret"):
		return o.Get("spec")
	case o.Is(externalSecrets, "ClusterExternalSecret"):
		return o.Get("spec", "externalSecretSpec")
	}
	return nil
}

func byExternalSecret(o *manifest.Object, lookup Lookup) *Written {
	spec := ExternalSpec(o)
	template := yamlnode.Get(spec, "target", "template")
	keys := setOf(yamlnode.Keys(yamlnode.Get(template, "data"))...)
	templateFrom := yamlnode.Items(yamlnode.Get(template, "templateFrom"))
	policy := yamlnode.TextAt(template, "mergePolicy")
	if len(keys)+len(templateFrom) == 0 || policy != "" && policy != "Replace" {
		keys = append(keys, Fetched(spec, lookup)...)
	}
	for _, from := range templateFrom {
		keys = append(keys, templatedBy(from)...)
	}
	creation := yamlnode.TextAt(spec, "target", "creationPolicy")
	return &Written{Keys: keys, Adds: !slices.Contains([]string{"", "Owner", "Orphan"}, creation)}
}

// templatedBy returns the keys that an item of templateFrom writes.
func templatedBy(from *yaml.Node) (keys Set) {
	if target := strings.ToLower(yamlnode.TextAt(from, "target")); target == "labels" || target == "annotations" {
		return nil
	}
	if yamlnode.Get(from, "literal") != nil {
		return Set{unknown}
	}
	for _, holder := range []string{"configMap", "secret"} {
		for _, item := range yamlnode.Items(yamlnode.Get(from, holder, "items")) {
			if scope := yamlnode.TextAt(item, "templateAs"); scope != "" && scope != "Values" {
				return Set{unknown}
			}
			keys = append(keys, setOf(yamlnode.TextAt(item, "key"))...)
		}
	}
	return keys
}

func bySealedSecret(o *manifest.Object, _ Lookup) *Written {
	if o.Get("spec", "data") != nil { // the old form, which seals all keys as one value
		return &Written{Keys: Set{unknown}}
	}
	keys := yamlnode.Keys(o.Get("spec", "encryptedData"))
	keys = append(keys, yamlnode.Keys(o.Get("spec", "template", "data"))...)
	const patch = "sealedsecrets.bitnami.com/patch"
	adds := o.Annotation(patch) != "" || o.Get("spec", "template", "metadata", "annotations", patch) != nil
	return &Written{Keys: setOf(keys...), Adds: adds}
}

// certificateFormats lists the keys that each keystore and each additional output format adds.
var certificateFormats = map[string]Set{
	"jks":         {"keystore.jks", "truststore.jks"},
	"pkcs12":      {"keystore.p12", "truststore.p12"},
	"DER":         {"key.der"},
	"CombinedPEM": {"tls-combined.pem"},
}

func byCertificate(o *manifest.Object, _ Lookup) *Written {
	keys := Set{"tls.crt", "tls.key", "ca.crt"}
	formats := yamlnode.Texts(o.Get("spec", "additionalOutputFormats"))
	for format, keystore := range yamlnode.Entries(o.Get("spec", "keystores")) {
		if yamlnode.TextAt(keystore, "create") != "false" {
			formats = append(formats, format)
		}
	}
	for _, format := range formats {
		added, isKnown := certificateFormats[format]
		if !isKnown {
			added = Set{unknown}
		}
		keys = append(keys, added...)
	}
	return &Written{Keys: keys}
}
