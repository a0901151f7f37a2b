package admission

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	registration "k8s.io/api/admissionregistration/v1"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/policy/expr"
)

var objectPath = lazy.Regexp(`\bobject((?:\.\??\w+)+)`)

// describeDecision returns the node and the message for a ValidatingAdmissionPolicy's decision, which is number i of
// count. If secret is true, the message is a fixed one, since a computed one could reveal a Secret's values.
func describeDecision(
	p *validatingPolicy, root *yaml.Node, i, count int, decision validating.PolicyDecision, secret bool,
) (at *yaml.Node, message string) {
	spec := &p.definition.Spec
	if count != len(spec.Validations) {
		// The policy failed as a whole, so the decision belongs to none of its validations.
		if secret {
			return root, expr.NotEvaluated
		}
		return root, decision.Message
	}
	validation := spec.Validations[i]
	at = fieldReadBy(inlineVariables(validation.Expression, spec.Variables), root)
	if secret {
		return at, cmp.Or(validation.Message, "failed expression: "+strings.TrimSpace(validation.Expression))
	}
	return at, decision.Message
}

// inlineVariables returns a text that names all the fields which an expression reads, also through its variables.
func inlineVariables(code string, variables []registration.Variable) string {
	for _, variable := range slices.Backward(variables) {
		name := "variables." + variable.Name
		// A variable that is only a field is replaced by it, so that variables.pod.containers becomes a whole path.
		if field := strings.TrimSpace(variable.Expression); objectPath().FindString(field) == field {
			code = strings.ReplaceAll(code, name+".", field+".")
		}
		if strings.Contains(code, name) {
			code += " " + variable.Expression
		}
	}
	return code
}

// fieldReadBy returns the deepest field of the object that the code names. Of equally deep ones it takes the first.
// It only reads the code. In contrast, policy.LocateAll runs an engine's policy again on parts of the object.
func fieldReadBy(code string, object *yaml.Node) *yaml.Node {
	deepest := object
	maxDepth := 0
	for _, match := range objectPath().FindAllStringSubmatch(code, -1) {
		path := match[1]
		if path == ".kind" || path == ".apiVersion" {
			continue
		}
		reached, _ := yamlnode.Follow(object, strings.ReplaceAll(path, "?", ""))
		if depth := len(yamlnode.StepsBetween(object, reached)); depth > maxDepth {
			deepest = reached
			maxDepth = depth
		}
	}
	return deepest
}
