package admission

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
	registration "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission/plugin/policy/generic"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/index"
	"github.com/slipway-krm/slipway/lint/internal/policy"
	"github.com/slipway-krm/slipway/lint/internal/stored"
)

var (
	stringLiteral    = lazy.Regexp(`'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"`)
	usesUser         = lazy.Regexp(`(^|[^.\w])(authorizer\b|request\s*\.\??\s*userInfo\b)`)
	usesNamespace    = lazy.Regexp(`(^|[^.\w])namespaceObject\b`)
	namespaceOwnName = lazy.Regexp(`namespaceObject\.metadata\.name\b`)
)

// boundPolicy is what a ValidatingAdmissionPolicy and a MutatingAdmissionPolicy have in common.
type boundPolicy struct {
	generic.PolicyAccessor
	source *index.Entry

	// needsUser is true if an expression reads the user or the authorizer, so that the policy cannot run offline.
	needsUser bool
	// readsNamespace is true if an expression reads more of namespaceObject than its name.
	readsNamespace bool
}

// loadedPolicy is a validating or a mutating policy with its bindings. Its expressions are compiled on first use.
type loadedPolicy[Definition, Binding, Program any] struct {
	*boundPolicy
	definition *Definition
	bindings   []*Binding
	program    func() Program
}

// The kinds of policy. The kind of a binding is its policy's kind with a suffix.
const (
	validatingKind = "ValidatingAdmissionPolicy"
	mutatingKind   = "MutatingAdmissionPolicy"
	bindingSuffix  = "Binding"
)

func isPolicy(kind schema.GroupKind) bool {
	name := strings.TrimSuffix(kind.Kind, bindingSuffix)
	return kind.Group == registration.GroupName && (name == validatingKind || name == mutatingKind)
}

// load returns the valid policies of one kind that have a valid binding.
func load[Binding, Definition, Program any](
	cluster *check.View,
	kind string,
	access func(*Definition) generic.PolicyAccessor,
	compile func(*Definition) Program,
) (policies []*loadedPolicy[Definition, Binding, Program]) {
	bindings := map[string][]*Binding{}
	for _, e := range cluster.Find(schema.GroupKind{Group: registration.GroupName, Kind: kind + bindingSuffix}) {
		if binding := new(Binding); decodeAsV1(cluster, e, binding) {
			name := yamlnode.TextAt(e.Object().Node, "spec", "policyName")
			bindings[name] = append(bindings[name], binding)
		}
	}
	if len(bindings) == 0 {
		return nil
	}
	for _, e := range cluster.Find(schema.GroupKind{Group: registration.GroupName, Kind: kind}) {
		if definition := new(Definition); bindings[e.Name] != nil && decodeAsV1(cluster, e, definition) {
			policies = append(policies, &loadedPolicy[Definition, Binding, Program]{
				boundPolicy: newBoundPolicy(e, access(definition)),
				definition:  definition,
				bindings:    bindings[e.Name],
				program:     sync.OnceValue(func() Program { return compile(definition) }),
			})
		}
	}
	return policies
}

func newBoundPolicy(source *index.Entry, definition generic.PolicyAccessor) *boundPolicy {
	p := &boundPolicy{PolicyAccessor: definition, source: source}
	yamlnode.Walk(source.Object().Get("spec"), func(key string, n *yaml.Node) bool {
		if key == "expression" || key == "messageExpression" || key == "valueExpression" {
			code := stringLiteral().ReplaceAllString(n.Value, "")
			code = namespaceOwnName().ReplaceAllString(code, "")
			p.needsUser = p.needsUser || key == "expression" && usesUser().MatchString(code)
			p.readsNamespace = p.readsNamespace || usesNamespace().MatchString(code)
		}
		return true
	})
	return p
}

// decodeAsV1 decodes a policy or a binding into its v1 type, since all versions have the same shape.
// It reports whether the server accepts the object.
func decodeAsV1[T any](cluster *check.View, e *index.Entry, into *T) bool {
	if !stored.Of(cluster, e).IsValid || !cluster.Lookup(e.GroupVersionKind).BuiltIn() {
		return false
	}
	return runtime.DefaultUnstructuredConverter.FromUnstructured(stored.Content(cluster, e), into) == nil
}

// needsNamespace reports whether the outcome depends on more of a Namespace than its name.
func (p *boundPolicy) needsNamespace(matches ...*registration.MatchResources) bool {
	return p.readsNamespace || slices.ContainsFunc(matches, func(match *registration.MatchResources) bool {
		return match != nil && match.NamespaceSelector.Size() != byNameOnly(match).NamespaceSelector.Size()
	})
}

// byNameOnly returns a copy whose namespace selector looks only at the namespace's name.
func byNameOnly(match *registration.MatchResources) *registration.MatchResources {
	if match == nil {
		return nil
	}
	match = match.DeepCopy()
	match.NamespaceSelector = policy.ByNameOnly(match.NamespaceSelector)
	return match
}

// The reasons why a binding is not run: it does not apply, or it might apply and cannot run offline.
var (
	errNoMatch = errors.New("the binding does not apply")
	errSkipped = errors.New("the binding was skipped")
)

var errNoParameters = errors.New("neither its parameters nor their CRD are in the input")

// hasSecretParameters reports whether the policy's parameters are Secrets.
func (p *boundPolicy) hasSecretParameters() bool {
	return p.GetParamKind() != nil && p.GetParamKind().Kind == "Secret"
}

// parameters returns the objects that a binding's paramRef selects, or a single nil if the policy takes none.
func (d *dispatcher) parameters(
	policy *boundPolicy, ref *registration.ParamRef, namespace string,
) (found []runtime.Object, err error) {
	paramKind := policy.GetParamKind()
	if paramKind == nil || ref == nil {
		return []runtime.Object{nil}, nil
	}
	entries, err := stored.Parameters(d.cluster, paramKind, ref, namespace)
	if err != nil {
		return nil, err
	}
	for _, e := range entries {
		if value := stored.Of(d.cluster, e).Value; value != nil {
			found = append(found, value)
		}
	}
	kind := schema.FromAPIVersionAndKind(paramKind.APIVersion, paramKind.Kind).GroupKind()
	deniesIfAbsent := ref.ParameterNotFoundAction != nil && *ref.ParameterNotFoundAction == registration.DenyAction
	switch {
	case len(found) > 0 || !deniesIfAbsent:
		return found, nil
	case !d.cluster.Catalog().Defines(kind):
		return nil, d.skip(policy, errNoParameters)
	}
	return nil, errors.New("no params found for policy binding with `Deny` parameterNotFoundAction")
}
