package apiserver

import (
	"context"
	"sync"
	"time"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/kubernetes/pkg/api/legacyscheme"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/openapi"
)

// These stubs replace random values and the time, so that the same input gives the same verdict.
const (
	stubUID             = "00000000-0000-0000-0000-000000000000"
	stubSuffix          = "xxxxx"
	stubResourceVersion = "1"
)

var (
	stubTime = metav1.NewTime(time.Unix(1, 0))
	stubUser = &user.DefaultInfo{Name: "slipway"}
)

// endpoint is what the server knows about one version of one kind.
type endpoint struct {
	kind     schema.GroupVersionKind
	resource string
	schema   openapi.Schema
	// strategy is nil if the kind cannot be judged at all.
	strategy strategy
	// unchecked says why the kind cannot be judged in full.
	unchecked string
	// custom is nil for a built-in kind.
	custom *Schema
	// hasTransitionRules is true if a CEL rule of the custom kind reads oldSelf.
	hasTransitionRules bool
	// typeConverter says how server-side apply merges the kind.
	typeConverter func() managedfields.TypeConverter
	// baseContext has the values that are the same for every request.
	baseContext context.Context
}

func newEndpoint(kind schema.GroupVersionKind, known *openapi.Kind) *endpoint {
	guessed, _ := meta.UnsafeGuessKindToResource(kind)
	e := &endpoint{kind: kind, resource: guessed.Resource, schema: known.Schema()}
	e.typeConverter = sync.OnceValue(e.newTypeConverter)
	if known != nil && known.Plural != "" {
		e.resource = known.Plural
	}
	// Declarative validation finds the version to validate in the request's info.
	info := &request.RequestInfo{
		IsResourceRequest: true,
		APIGroup:          kind.Group,
		APIVersion:        kind.Version,
		Resource:          e.resource,
	}
	e.baseContext = request.WithUser(request.WithRequestInfo(context.Background(), info), stubUser)
	switch {
	case !known.BuiltIn():
		e.setUpCustomKind(known)
	case !legacyscheme.Scheme.Recognizes(kind):
		e.unchecked = "this version is gone from the linked Kubernetes code, so only its schema was checked"
	case strategies[kind.Group][kind.Kind] == nil:
		e.unchecked = "the server does not store this kind, so only its schema was checked"
	default:
		e.strategy = skipDeepCopy(strategies[kind.Group][kind.Kind], kind.GroupVersion())
	}
	return e
}

// toVersioned converts an object from the strategy's form to the endpoint's version.
func (e *endpoint) toVersioned(object runtime.Object) runtime.Object {
	if e.custom != nil {
		return object
	}
	return must(legacyscheme.Scheme.ConvertToVersion(object, e.kind.GroupVersion()))
}

// toNode converts an object from the strategy's form to nodes in the endpoint's version.
func (e *endpoint) toNode(object runtime.Object) *yaml.Node {
	return yamlnode.FromValue(must(runtime.DefaultUnstructuredConverter.ToUnstructured(e.toVersioned(object))))
}

// must unwraps a call that fails only if the scheme is broken. Judge reports the panic as an error.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
