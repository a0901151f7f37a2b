package apiserver

import (
	"encoding/json"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/kubernetes/pkg/api/legacyscheme"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/host"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

const (
	// maxRequest is the server's fixed limit on a request, in bytes.
	maxRequest = 3 << 20
	// maxStored is etcd's default limit on a value, in bytes.
	maxStored = 3 << 19
	// maxAnnotations is the limit on all of an object's annotations together, in bytes.
	maxAnnotations = validation.TotalAnnotationSizeLimitB
	// longestEscape is the most bytes that JSON spends on one byte of text, as in \u003c for "<".
	longestEscape = 6
)

// checkSize refuses an object that is too large to send, to record in an annotation, or to store.
func (e *endpoint) checkSize(r Request, verdict *Verdict) {
	// A small object needs no exact count. Its annotations count twice: as themselves, and in the last-applied one.
	if (longestEscape+1)*roughSize(r.Object) < maxAnnotations {
		return
	}
	sent := &unstructured.Unstructured{Object: yamlnode.ToValue(r.Object).(map[string]any)}
	size := jsonSize(sent.Object)
	if size > maxRequest {
		const format = "the object is %d bytes as JSON, and the server takes 3 MiB"
		verdict.Errors = append(verdict.Errors, tooLarge(format, size))
		return
	}
	// Some kinds have a tighter limit of their own, whose error says enough.
	isTooLong := func(err *field.Error) bool { return err.Type == field.ErrorTypeTooLong }
	if !verdict.Decoded() || slices.ContainsFunc(verdict.Errors, isTooLong) {
		return
	}
	if stored := verdict.storedSize(); stored > maxStored {
		const format = "the object is %d bytes as stored, and etcd takes 1.5 MiB by default"
		verdict.Conditional = append(verdict.Conditional, tooLarge(format, stored))
	}
	if size := sizeWithLastApplied(sent, size, r.Namespace); size > maxAnnotations && r.mayUse(unit.ClientSide) {
		const format = "with the last-applied annotation, the annotations are %d bytes, and the server takes 256 KiB"
		verdict.refuseIn(unit.ClientSide, tooLarge(format, size))
	}
}

func tooLarge(format string, size int) *field.Error {
	return &field.Error{Type: field.ErrorTypeTooLong, Detail: fmt.Sprintf(format, size)}
}

// roughSize counts the text of each node, and one byte for the punctuation around it.
func roughSize(n *yaml.Node) int {
	size := len(n.Value) + 1
	for _, child := range n.Content {
		size += roughSize(child)
	}
	return size
}

// jsonSize is the length of an object as clients encode it, which ends in a line break.
func jsonSize(object map[string]any) int { return len(must(json.Marshal(object))) + 1 }

// storedSize returns the object's size in etcd: as Protocol Buffers for a built-in kind, and as JSON for a custom one.
func (v *Verdict) storedSize() int {
	if custom, ok := v.write.object.(*unstructured.Unstructured); ok {
		return jsonSize(custom.Object)
	}
	versioned := must(legacyscheme.Scheme.UnsafeConvertToVersion(v.write.object, v.write.endpoint.kind.GroupVersion()))
	return versioned.(interface{ Size() int }).Size()
}

// sizeWithLastApplied returns the size of the annotations once kubectl has recorded the object among them.
// size is the object's jsonSize. The function changes the object's metadata.
func sizeWithLastApplied(object *unstructured.Unstructured, size int, namespace string) int {
	// Only the metadata is encoded again. An empty kind takes the place of the rest of the object.
	head := &unstructured.Unstructured{Object: map[string]any{"kind": ""}}
	if metadata, has := object.Object["metadata"]; has {
		head.Object["metadata"] = metadata
	}
	size += len(host.LastAppliedAnnotation) - jsonSize(head.Object)
	annotations := map[string]string{}
	for key, value := range head.GetAnnotations() {
		if key != host.LastAppliedAnnotation {
			annotations[key] = value
			size += len(key) + len(value)
		}
	}
	head.SetAnnotations(annotations)
	head.SetNamespace(namespace)
	return size + jsonSize(head.Object)
}
