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

// The readers in this file list what the server must have before it accepts an object, even in a dry run.

// crdLinks links a custom resource to its CRD.
func crdLinks(e *index.Entry) []link {
	if !strings.Contains(e.Group, ".") {
		return nil
	}
	return []link{{target: crdOf(e.GroupKind())}}
}

func namespaceLinks(e *index.Entry) []link {
	if e.ScopedNamespace() == "" {
		return nil
	}
	return []link{{target: namespaceRef(e.ScopedNamespace())}}
}

// podAdmissionReaders reads the references that the admission plugins look up for a pod.
var podAdmissionReaders = []reader{
	references(reftable.ServiceAccount.Kind),
	named("spec/priorityClassName", priorityClass),
	named("spec/runtimeClassName", runtimeClass),
}

// podLinks links a Pod to the objects that admission looks up for it.
func podLinks(e *index.Entry) []link {
	if e.GroupKind() != (schema.GroupKind{Kind: "Pod"}) {
		return nil
	}
	return read(e, podAdmissionReaders)
}
