//go:build parity

package parity

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/kubernetes/scheme"
)

// applyMode is a way of applying, as --apply-mode spells it.
type applyMode string

const (
	clientSide applyMode = "client"
	serverSide applyMode = "server"
)

var ways = []applyMode{clientSide, serverSide}

const strict, dryRun = "?fieldValidation=Strict&fieldManager=parity", "&dryRun=All"

// dryCreate sends a plain create, as a controller does.
func (c *cluster) dryCreate(fixture, o object) answer { return c.create(fixture, o, dryRun) }

func (c *cluster) create(fixture, o object, options string) answer {
	return c.withAccount(fixture, func() answer {
		body := must(json.Marshal(o.Object))
		return c.send(http.MethodPost, c.collection(fixture)+strict+options, "application/json", body)
	})
}

// dryApplyNew applies an object that the server does not hold.
func (c *cluster) dryApplyNew(w applyMode, fixture, o object) answer {
	created := c.dryCreate(fixture, withLastApplied(o))
	name := o.GetName()
	if name == "" && created.Accepted {
		return answer{Message: "kubectl cannot apply an object without a name"}
	}
	// A name that cannot stand in a URL never reaches the server.
	if w == clientSide || len(validation.IsDNS1123Subdomain(strings.ToLower(strings.ReplaceAll(name, ":", "-")))) > 0 {
		return created
	}
	applied := c.apply(o, dryRun)
	// An apply lets a few malformed values through that every other request refuses.
	// And if the object exists, an apply is an update and says nothing about creating it.
	isMalformed := applied.Accepted && strings.Contains(created.Message, "cannot be handled as")
	if isMalformed || strings.Contains(created.Message, "already exists") {
		return created
	}
	return applied
}

func (c *cluster) applyIn(w applyMode, o object, options string) answer {
	if w == serverSide {
		return c.apply(o, options)
	}
	return c.applyOnClient(o, options)
}

func (c *cluster) apply(o object, options string) answer {
	return c.withAccount(o, func() answer {
		path := c.pathOf(o) + strict + "&force=true" + options
		return c.send(http.MethodPatch, path, string(types.ApplyYAMLPatchType), must(json.Marshal(o.Object)))
	})
}

// applyOnClient does as kubectl does: it creates the object,
// or sends a three-way patch that upstream's libraries compute.
func (c *cluster) applyOnClient(o object, options string) answer {
	live := c.send(http.MethodGet, c.pathOf(o), "", nil)
	if !live.Accepted {
		return c.create(o, withLastApplied(o), options)
	}
	original := []byte(decode(live.body).GetAnnotations()[corev1.LastAppliedConfigAnnotation])
	patchType, patch, err := threeWayPatch(o, original, must(json.Marshal(withLastApplied(o).Object)), live.body)
	if err != nil {
		return answer{Message: noPatch + err.Error()}
	}
	return c.send(http.MethodPatch, c.pathOf(o)+strict+options, string(patchType), patch)
}

const noPatch = "kubectl cannot compute the patch: "

func threeWayPatch(o object, original, modified, current []byte) (_ types.PatchType, patch []byte, err error) {
	defer func() {
		// The library panics on a merge key that is a mapping or a list, and so does kubectl.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	typed, err := scheme.Scheme.New(o.GroupVersionKind())
	if err != nil {
		patch, err := jsonmergepatch.CreateThreeWayJSONMergePatch(original, modified, current)
		return types.MergePatchType, patch, err
	}
	mergeKeys := must(strategicpatch.NewPatchMetaFromStruct(typed))
	patch, err = strategicpatch.CreateThreeWayMergePatch(original, modified, current, mergeKeys, true)
	return types.StrategicMergePatchType, patch, err
}

// withLastApplied adds kubectl's record of the object, unless the annotations are malformed.
func withLastApplied(o object) object {
	recorded := o.DeepCopy()
	record := string(must(json.Marshal(o.Object)))
	if metadata := recorded.Object["metadata"].(map[string]any); metadata["annotations"] == nil {
		delete(metadata, "annotations")
	}
	lastApplied := []string{"metadata", "annotations", corev1.LastAppliedConfigAnnotation}
	if unstructured.SetNestedField(recorded.Object, record, lastApplied...) != nil {
		return o
	}
	return recorded
}

var absentAccount = regexp.MustCompile(`serviceaccount "(.*)" not found`)

// withAccount makes the account that a request lacks and sends it again, since Slipway takes every account to exist.
func (c *cluster) withAccount(o object, send func() answer) answer {
	reply := send()
	name := absentAccount.FindStringSubmatch(reply.Message)
	if name == nil {
		return reply
	}
	account := accountNamed(o.GetNamespace(), name[1])
	if !c.create(account, account, "").Accepted {
		return reply
	}
	defer c.send(http.MethodDelete, c.pathOf(account), "", nil)
	return send()
}

func accountNamed(namespace, name string) object {
	metadata := map[string]any{"namespace": namespace, "name": name}
	account := map[string]any{"apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata}
	return &unstructured.Unstructured{Object: account}
}
