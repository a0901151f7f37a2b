// Package template reads a ConstraintTemplate of any version: its code, and the kind that it defines.
//
// The framework's own types for those versions parse their CRD when the program starts, so they are not linked.
package template

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	regoschema "github.com/open-policy-agent/frameworks/constraint/pkg/client/drivers/rego/schema"
	"github.com/open-policy-agent/frameworks/constraint/pkg/core/templates"
	"go.yaml.in/yaml/v3"
	registration "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// Kind is the group and kind of a ConstraintTemplate.
var Kind = schema.GroupKind{Group: "templates.gatekeeper.sh", Kind: "ConstraintTemplate"}

// ConstraintGroup is the group of the kinds that templates define.
const ConstraintGroup = "constraints.gatekeeper.sh"

const (
	admissionTarget = "admission.k8s.gatekeeper.sh"
	celEngine       = "K8sNativeValidation"
)

// DefinedKind returns the kind of a template's constraints.
func DefinedKind(template *yaml.Node) string {
	return yamlnode.TextAt(template, "spec", "crd", "spec", "names", "kind")
}

// Code is the part of a template that Gatekeeper runs. Either Rego or CEL is set.
type Code struct {
	Rego *regoschema.Source
	CEL  *CEL
	// Field is the path of the mapping that has the source.
	Field string
	// Operations lists the operations that the code runs on. Empty means all.
	Operations []registration.OperationType
}

// CEL is the source of the engine K8sNativeValidation.
type CEL struct {
	// Gatekeeper reads this key in the singular.
	Conditions    []registration.MatchCondition  `json:"matchCondition"`
	Variables     []registration.Variable        `json:"variables"`
	Validations   []registration.Validation      `json:"validations"`
	FailurePolicy registration.FailurePolicyType `json:"failurePolicy"`
	GenerateVAP   *bool                          `json:"generateVAP"`
}

// CodeOf returns a template's code. Like Gatekeeper, it prefers CEL, then the field rego, then Rego under code.
// With an error, Gatekeeper refuses the template, and only Field is set.
func CodeOf(template *yaml.Node) (Code, error) {
	var targets []templates.Target
	if decode(yamlnode.Get(template, "spec", "targets"), &targets) != nil || len(targets) != 1 {
		return Code{Field: "spec.targets"}, errors.New("a template must have exactly one target")
	}
	target := targets[0]
	if target.Target != admissionTarget {
		return Code{Field: "spec.targets[0].target"}, errors.New("the target must be " + admissionTarget)
	}
	indexOf := func(engine string) int {
		isFor := func(c templates.Code) bool { return c.Engine == engine && c.Source != nil }
		return slices.IndexFunc(target.Code, isFor)
	}
	code := Code{Field: "spec.targets[0]", Operations: target.Operations}
	var err error
	switch cel, rego := indexOf(celEngine), indexOf(regoschema.Name); {
	case cel >= 0:
		code.Field += fmt.Sprintf(".code[%d].source", cel)
		code.CEL = &CEL{}
		if decode(yamlnode.FromValue(target.Code[cel].Source.Value), code.CEL) != nil {
			err = errors.New("the source does not have the form that " + celEngine + " takes")
		}
	case target.Rego != "":
		code.Rego = &regoschema.Source{Rego: target.Rego, Libs: target.Libs}
	case rego >= 0:
		code.Field += fmt.Sprintf(".code[%d].source", rego)
		code.Rego, err = regoschema.GetSource(target.Code[rego])
	default:
		err = errors.New("the target has no code for the engine Rego or " + celEngine)
	}
	if err != nil {
		return Code{Field: code.Field}, err
	}
	return code, nil
}

// decode decodes a node as Gatekeeper does: it ignores unknown keys, and accepts any text for a schema's items.
func decode[T any](n *yaml.Node, into *T) error {
	return json.Unmarshal(yamlnode.AppendJSON(nil, cmp.Or(n, yamlnode.FromValue(nil))), into)
}
