package celpolicy

import (
	"fmt"
	"slices"

	"github.com/kyverno/sdk/extensions/cel/libs/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission"

	"github.com/slipway-krm/slipway/internal/kube/reftable"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/index"
	"github.com/slipway-krm/slipway/lint/internal/policy"
	"github.com/slipway-krm/slipway/lint/internal/policy/expr"
	"github.com/slipway-krm/slipway/lint/internal/stored"
	"github.com/slipway-krm/slipway/openapi"
)

// lookups answers resource.Get and resource.List from the cluster at hand, for one policy and request.
type lookups struct {
	request *policy.Request
	// run is the latest to be started.
	run *expr.Run
	// namespace is the policy's own.
	namespace string
	// listsNothing makes every list empty.
	listsNothing bool

	// listed is the last resource that was listed.
	listed      string
	readsSecret bool
}

// withLookups evaluates a policy, and adds what follows from the objects that it has looked up.
func withLookups(others lookups, evaluate func(*lookups) policy.Result) policy.Result {
	result := evaluate(&others)
	if others.readsSecret && result.Mutated != nil {
		return policy.Result{NotRun: errCopiesSecret}
	}
	// A refusal that ends with the objects at hand is caused by them. Any other may be for want of objects.
	alone := lookups{request: others.request, namespace: others.namespace, listsNothing: true}
	for i := range result.Violations {
		result.Violations[i].ReadsSecret = others.readsSecret
		if others.listed != "" && len(evaluate(&alone).Violations) > 0 {
			result.Violations[i].Caveat = "it lists " + others.listed + ", of which the cluster may have more"
		}
	}
	return result
}

// start begins a run whose look-ups are answered here.
func (l *lookups) start(program *expr.Program, inputs map[string]any) *expr.Run {
	inputs["resource"] = resource.Context{ContextInterface: l}
	l.run = program.On(l.request, inputs)
	return l.run
}

func (l *lookups) unknown(format string, args ...any) error {
	why := fmt.Errorf(format, args...)
	l.run.Unknown(why)
	return why
}

// kindOf is nil for an unknown resource.
var kindOf = check.Derive(func(cluster *check.View, resource schema.GroupResource) *openapi.Kind {
	isIt := func(kind *openapi.Kind) bool { return kind.Group == resource.Group && kind.Plural == resource.Resource }
	for _, list := range []func() []*openapi.Kind{cluster.Catalog().Kinds, cluster.Catalog().ProjectKinds} {
		if kinds := list(); slices.ContainsFunc(kinds, isIt) {
			return kinds[slices.IndexFunc(kinds, isIt)]
		}
	}
	return nil
})

// locate gives the kind of a resource, and the namespace to look in.
func (l *lookups) locate(apiVersion, plural, namespace string) (*openapi.Kind, string, error) {
	version, _ := schema.ParseGroupVersion(apiVersion) // if it is none, the kind is not found
	kind := kindOf(l.request.Cluster, version.WithResource(plural).GroupResource())
	switch {
	case kind == nil:
		return nil, "", l.unknown("it looks up objects whose CRD is not in the input")
	case kind.Scope == openapi.ClusterScoped:
		namespace = ""
	case namespace == ownNamespace:
		namespace = l.namespace
	}
	l.readsSecret = l.readsSecret || kind.GroupKind() == reftable.Secret
	return kind, namespace, nil
}

// isAwaited reports whether an entry is the object of the request, which does not exist before it is created.
func (l *lookups) isAwaited(e *index.Entry) bool {
	r := l.request
	isSame := e.GroupKind() == r.Kind.GroupKind() && e.Name == r.Name && e.StoredNamespace() == r.Namespace
	return isSame && r.Operation == admission.Create
}

func (l *lookups) GetResource(apiVersion, plural, namespace, name string) (*unstructured.Unstructured, error) {
	kind, namespace, err := l.locate(apiVersion, plural, namespace)
	if err != nil {
		return nil, err
	}
	e := l.request.Cluster.Only(kind.GroupKind(), namespace, name)
	if e == nil || e.Unfinished() || l.isAwaited(e) {
		return nil, l.unknown("it looks up a %s that is not in the input", kind.Kind)
	}
	if unfilledIn(e.Object().Node) != nil || e.Object().Get("sops") != nil {
		return nil, l.unknown("it looks up a %s whose values are filled in or decrypted later", kind.Kind)
	}
	return &unstructured.Unstructured{Object: stored.Content(l.request.Cluster, e)}, nil
}

func (l *lookups) ListResources(
	apiVersion, plural, namespace string, wanted map[string]string,
) (*unstructured.UnstructuredList, error) {
	kind, namespace, err := l.locate(apiVersion, plural, namespace)
	if err != nil {
		return nil, err
	}
	l.listed = kind.Plural
	var entries []*index.Entry
	switch {
	case l.listsNothing:
	case namespace == "":
		entries = l.request.Cluster.Find(kind.GroupKind())
	default:
		entries = l.request.Cluster.List(kind.GroupKind(), namespace)
	}
	list := &unstructured.UnstructuredList{Object: policy.Object{"apiVersion": apiVersion, "kind": kind.Kind + "List"}}
	for _, e := range entries {
		if !l.isAwaited(e) && labels.ValidatedSetSelector(wanted).Matches(labels.Set(e.Object().Labels())) {
			list.Items = append(list.Items, unstructured.Unstructured{Object: stored.Content(l.request.Cluster, e)})
		}
	}
	return list, nil
}

func (l *lookups) PostResource(string, string, string, map[string]any) (*unstructured.Unstructured, error) {
	return nil, l.unknown("it sends a request to the API server")
}

func (l *lookups) ToGVR(apiVersion, kindName string) (*schema.GroupVersionResource, error) {
	kind := l.request.Cluster.Lookup(schema.FromAPIVersionAndKind(apiVersion, kindName))
	if kind == nil {
		return nil, l.unknown("it looks up objects whose CRD is not in the input")
	}
	found := kind.GroupVersion().WithResource(kind.Plural)
	return &found, nil
}
