package admission

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"
	registration "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/index"
	"github.com/slipway-krm/slipway/openapi"
)

var (
	stringLiteral    = lazy.Regexp(`'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"`)
	usesUser         = lazy.Regexp(`(^|[^.\w])(authorizer\b|request\s*\.\??\s*userInfo\b)`)
	usesNamespace    = lazy.Regexp(`(^|[^.\w])namespaceObject\b`)
	namespaceOwnName = lazy.Regexp(`namespaceObject\.metadata\.name\b`)
)

// boundPolicy is what a validating and a mutating policy with bindings have in common: what each needs in order to run offline.
type boundPolicy struct {
	source    *index.Entry
	paramKind *registration.ParamKind

	needsUser, readsNamespace bool
}

func newBoundPolicy(source *index.Entry, paramKind *registration.ParamKind) *boundPolicy {
	p := &boundPolicy{source: source, paramKind: paramKind}
	yamlnode.Walk(source.Object().Get("spec"), func(key string, n *yaml.Node) bool {
		if key == "expression" || key == "messageExpression" || key == "valueExpression" {
			code := namespaceOwnName().ReplaceAllString(stringLiteral().ReplaceAllString(n.Value, ""), "")
			p.needsUser = p.needsUser || key == "expression" && usesUser().MatchString(code)
			p.readsNamespace = p.readsNamespace || usesNamespace().MatchString(code)
		}
		return true
	})
	return p
}

// storeAs gives a policy or binding of any version, which all have one shape, as v1. It reports whether the server accepts it.
func (o objects) storeAs(object *index.Entry, into runtime.Object) bool {
	stored := o.store(object)
	if !stored.isValid || !o.cluster.Lookup(object.GroupVersionKind).BuiltIn() {
		return false
	}
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(stored.object)
	return err == nil && runtime.DefaultUnstructuredConverter.FromUnstructured(content, into) == nil
}

// skipped is the fact that a policy was not applied to an object, and why.
type skipped struct {
	policy policyName
	why    string
}

type policyName struct{ kind, name string }

func (p *boundPolicy) name() policyName { return policyName{p.source.Kind, p.source.Name} }

func (d *dispatcher) skip(policy *boundPolicy, format string, args ...any) {
	d.subject.Keep(skipped{policy.name(), fmt.Sprintf(format, args...)})
}

// needsNamespace reports whether more of a namespace than its name decides the outcome.
func (p *boundPolicy) needsNamespace(matches ...*registration.MatchResources) bool {
	return p.readsNamespace || slices.ContainsFunc(matches, func(match *registration.MatchResources) bool {
		return match != nil && match.NamespaceSelector.Size() != byNameOnly(match).NamespaceSelector.Size()
	})
}

// byNameOnly gives a copy that asks for nothing of a namespace but its name, and so matches wherever the original might.
func byNameOnly(match *registration.MatchResources) *registration.MatchResources {
	if match == nil {
		return nil
	}
	match = match.DeepCopy()
	kept := match.NamespaceSelector
	maps.DeleteFunc(kept.MatchLabels, func(key, _ string) bool { return key != corev1.LabelMetadataName })
	kept.MatchExpressions = slices.DeleteFunc(kept.MatchExpressions, func(e metav1.LabelSelectorRequirement) bool { return e.Key != corev1.LabelMetadataName })
	return match
}

// errSkipped says that a binding cannot be run offline. The reason has been kept.
var errSkipped = errors.New("the binding was skipped")

// hasSecretParameters reports whether the policy's parameters are Secrets.
func (p *boundPolicy) hasSecretParameters() bool {
	return p.paramKind != nil && p.paramKind.Kind == "Secret"
}

// parameters finds what a binding's paramRef names.
func (d *dispatcher) parameters(policy *boundPolicy, ref *registration.ParamRef, namespace string) (found []runtime.Object, err error) {
	if policy.paramKind == nil || ref == nil {
		return []runtime.Object{nil}, nil
	}
	kind := schema.FromAPIVersionAndKind(policy.paramKind.APIVersion, policy.paramKind.Kind).GroupKind()
	scope := d.cluster.Catalog().Scope(kind)
	switch {
	case scope == openapi.ClusterScoped && ref.Namespace != "":
		return nil, errors.New("paramRef.namespace must not be provided for a cluster-scoped `paramKind`")
	case scope == openapi.ClusterScoped:
		namespace = ""
	case ref.Namespace != "":
		namespace = ref.Namespace
	case namespace == "" && scope == openapi.Namespaced:
		return nil, errors.New("cannot use namespaced paramRef in policy binding that matches cluster-scoped resources")
	}
	selector, _ := metav1.LabelSelectorAsSelector(ref.Selector) // validated with the binding
	for _, object := range d.cluster.Find(kind) {
		anywhere := scope == openapi.UnknownScope && object.Namespace == ""
		isNear := anywhere || object.StoredNamespace() == namespace
		if isNear && (object.Name == ref.Name || selector.Matches(labels.Set(object.Object().Labels()))) {
			if stored := d.store(object).object; stored != nil {
				found = append(found, stored)
			}
		}
	}
	switch {
	case len(found) > 0 || ref.ParameterNotFoundAction == nil || *ref.ParameterNotFoundAction != registration.DenyAction:
		return found, nil
	case !d.cluster.Catalog().Defines(kind):
		d.skip(policy, "neither its parameters nor their CRD are in the input")
		return nil, errSkipped
	}
	return nil, errors.New("no params found for policy binding with `Deny` parameterNotFoundAction")
}
