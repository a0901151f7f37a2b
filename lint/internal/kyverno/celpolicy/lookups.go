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

// lookups answers resource.Get and resource.List from the cluster's known objects, for one policy and request.
type lookups struct {
	request *policy.Request
	// run is the run that was started last.
	run *expr.Run
	// namespace is the policy's own namespace.
	namespace string
	// listsNothing makes every list empty.
	listsNothing bool

	// listed is the last resource that was listed.
	listed      string
	readsSecret bool
}

// withLookups evaluates a policy, and then adjusts the result for the objects that the policy looked up.
func withLookups(others lookups, evaluate func(*lookups) policy.Result) policy.Result {
	result := evaluate(&others)
	if others.readsSecret && result.Mutated != nil {
		return policy.Result{NotRun: policy.ErrCopiesSecret}
	}
	// A violation that goes away when all lists are empty is caused by the known objects, and so is certain.
	// Any other may be due to objects that the cluster has and the input lacks.
	alone := lookups{request: others.request, namespace: others.namespace, listsNothing: true}
	for i := range result.Violations {
		result.Violations[i].ReadsSecret = others.readsSecret
		if others.listed != "" && len(evaluate(&alone).Violations) > 0 {
			result.Violations[i].Caveat = "it lists " + others.listed + ", of which the cluster may have more"
		}
	}
	return result
}

// start begins a run whose look-ups l answers.
func (l *lookups) start(program *expr.Program, inputs map[string]any) *expr.Run {
	inputs["resource"] = resource.Context{ContextInterface: l}
	l.run = program.Start(l.request, inputs)
	return l.run
}

// unknown records that a look-up cannot be answered offline, and returns the reason as an error.
func (l *lookups) unknown(format string, args ...any) error {
	why := fmt.Errorf(format, args...)
	l.run.Unknown(why)
	return why
}

// kindOf returns the kind of a resource, or nil if the resource is unknown.
var kindOf = check.Derive(func(cluster *check.View, resource schema.GroupResource) *openapi.Kind {
	matches := func(kind *openapi.Kind) bool {
		return kind.Group == resource.Group && kind.Plural == resource.Resource
	}
	for _, list := range []func() []*openapi.Kind{cluster.Catalog().Kinds, cluster.Catalog().ProjectKinds} {
		kinds := list()
		if i := slices.IndexFunc(kinds, matches); i >= 0 {
			return kinds[i]
		}
	}
	return nil
})

// locate returns the kind of a resource, and the namespace to look in.
func (l *lookups) locate(apiVersion, plural, namespace string) (*openapi.Kind, string, error) {
	version, _ := schema.ParseGroupVersion(apiVersion) // If it is malformed, the kind is not found.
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

// isBeingCreated reports whether an entry is the object that the request creates, which does not exist yet.
func (l *lookups) isBeingCreated(e *index.Entry) bool {
	r := l.request
	isSame := e.GroupKind() == r.Kind.GroupKind() && e.Name == r.Name && e.StoredNamespace() == r.Namespace
	return isSame && r.Operation == admission.Create
}

// GetResource implements resource.Get.
func (l *lookups) GetResource(apiVersion, plural, namespace, name string) (*unstructured.Unstructured, error) {
	kind, namespace, err := l.locate(apiVersion, plural, namespace)
	if err != nil {
		return nil, err
	}
	e := l.request.Cluster.Only(kind.GroupKind(), namespace, name)
	if e == nil || e.Unfinished() || l.isBeingCreated(e) {
		return nil, l.unknown("it looks up a %s that is not in the input", kind.Kind)
	}
	if unfilledIn(e.Object().Node) != nil || e.Object().Get("sops") != nil {
		return nil, l.unknown("it looks up a %s whose values are filled in or decrypted later", kind.Kind)
	}
	return &unstructured.Unstructured{Object: stored.Content(l.request.Cluster, e)}, nil
}

// ListResources implements resource.List.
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
		if !l.isBeingCreated(e) && labels.ValidatedSetSelector(wanted).Matches(labels.Set(e.Object().Labels())) {
			list.Items = append(list.Items, unstructured.Unstructured{Object: stored.Content(l.request.Cluster, e)})
		}
	}
	return list, nil
}

// PostResource implements resource.Post, which is never possible offline.
func (l *lookups) PostResource(string, string, string, map[string]any) (*unstructured.Unstructured, error) {
	return nil, l.unknown("it sends a request to the API server")
}

// ToGVR implements resource.ToGVR.
func (l *lookups) ToGVR(apiVersion, kindName string) (*schema.GroupVersionResource, error) {
	kind := l.request.Cluster.Lookup(schema.FromAPIVersionAndKind(apiVersion, kindName))
	if kind == nil {
		return nil, l.unknown("it looks up objects whose CRD is not in the input")
	}
	found := kind.GroupVersion().WithResource(kind.Plural)
	return &found, nil
}
