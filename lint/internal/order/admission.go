package order

import (
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/kube/reftable"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

var (
	priorityClass = schema.GroupKind{Group: "scheduling.k8s.io", Kind: "PriorityClass"}
	runtimeClass  = schema.GroupKind{Group: "node.k8s.io", Kind: "RuntimeClass"}
)

// These readers give what the server must have before it takes an object, even in a dry run.

func kindOf(e *index.Entry) []link {
	if !strings.Contains(e.Group, ".") {
		return nil
	}
	return []link{{target: crdOf(e.GroupKind())}}
}

func namespaceOf(e *index.Entry) []link {
	if e.ScopedNamespace() == "" {
		return nil
	}
	return []link{{target: namespaceRef(e.ScopedNamespace())}}
}

// ofPodAdmission has what the admission plugins look up for a pod.
var ofPodAdmission = []reader{
	references(reftable.ServiceAccount.Kind),
	named("spec/priorityClassName", priorityClass),
	named("spec/runtimeClassName", runtimeClass),
}

func lookedUpFor(e *index.Entry) []link {
	if e.GroupKind() != (schema.GroupKind{Kind: "Pod"}) {
		return nil
	}
	return read(e, ofPodAdmission)
}
