package apiserver

import (
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// checkRecordedFields checks the metadata that only the server writes. A manifest copied from a cluster has it.
func checkRecordedFields(r Request, metadata *yaml.Node, verdict *Verdict) {
	path := field.NewPath("metadata")
	if len(yamlnode.Items(yamlnode.Get(metadata, "managedFields"))) > 0 {
		verdict.refuseIn(unit.ServerSide, field.Forbidden(path.Child("managedFields"), "only the server writes these"))
	}
	if version := yamlnode.TextAt(metadata, "resourceVersion"); !isDigits(version) {
		verdict.refuseIn(unit.ServerSide, field.Invalid(path.Child("resourceVersion"), version, "must be a number"))
	}
	if yamlnode.TextAt(metadata, "uid") != "" && r.Mode == unit.ServerSide && r.Previous == nil {
		const detail = "server-side apply refuses this unless the cluster already has the object with this uid; " +
			"render --clean removes it"
		verdict.Conditional = append(verdict.Conditional, field.Forbidden(path.Child("uid"), detail))
	}
}

// checkResourceVersion warns of a resourceVersion in the manifest. Each apply is a conflict once the cluster's object
// has another version.
func checkResourceVersion(r Request, verdict *Verdict) {
	version := yamlnode.TextAt(r.Object, "metadata", "resourceVersion")
	if strings.Trim(version, "0") == "" || !isDigits(version) || r.Mode == unit.Replacing {
		return
	}
	if r.Mode == unit.UnknownMode && yamlnode.TextAt(r.Object, "metadata", "uid") != "" {
		return // This may be kubectl's output, which is only being linted and will not be applied.
	}
	const detail = "applying is refused as a conflict unless the cluster has the object in just this version; " +
		"render --clean removes it"
	path := field.NewPath("metadata", "resourceVersion")
	verdict.Conditional = append(verdict.Conditional, field.Forbidden(path, detail))
}

// isDigits reports whether a text has nothing but digits. That holds for an empty text, and for a number of any size.
func isDigits(text string) bool { return strings.Trim(text, "0123456789") == "" }
