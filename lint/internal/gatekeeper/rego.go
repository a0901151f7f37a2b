package gatekeeper

import (
	"slices"

	"k8s.io/apiserver/pkg/admission"

	"github.com/slipway-krm/slipway/lint/internal/gatekeeper/rego"
	"github.com/slipway-krm/slipway/lint/internal/policy"
	"github.com/slipway-krm/slipway/lint/internal/stored"
)

// inputOf converts a request to Rego's input.review, and lists the parts of it that are unknown offline.
func inputOf(program *rego.Program, r *policy.Request) (in rego.Input) {
	kind := map[string]any{"group": r.Kind.Group, "version": r.Kind.Version, "kind": r.Kind.Kind}
	resource := map[string]any{"group": r.Kind.Group, "version": r.Kind.Version, "resource": r.Resource.Resource}
	options := map[string]any{"apiVersion": "meta.k8s.io/v1", "kind": "CreateOptions"}
	in.Review = map[string]any{
		"uid":             "",
		"kind":            kind,
		"requestKind":     kind,
		"resource":        resource,
		"requestResource": resource,
		"operation":       string(r.Operation),
		"options":         options,
		"dryRun":          false,
		"userInfo":        map[string]any{},
		"object":          r.Object(),
		"oldObject":       nil,
		"namespaceObject": nil,
	}
	if r.Name != "" {
		in.Review["name"] = r.Name
	}
	if r.Namespace != "" {
		in.Review["namespace"] = r.Namespace
	}
	if r.Operation == admission.Update {
		options["kind"] = "UpdateOptions"
		if old := r.OldObject(); old != nil {
			in.Review["oldObject"] = old
		}
	}

	markUnknown := func(why error, keys ...string) {
		in.Unknowns = append(in.Unknowns, rego.UnknownInReview(why, keys...))
	}
	if program.Mentions("userInfo") {
		markUnknown(policy.ErrUser, "userInfo")
	}
	if r.Namespace != "" && !r.NamespaceKnown && program.TestsNamespace() {
		markUnknown(policy.ErrOpenNamespace, "namespace")
		markUnknown(policy.ErrOpenNamespace, "object", "metadata", "namespace")
	}
	if r.Namespace != "" && program.Mentions("namespaceObject") {
		if namespace, err := r.NamespaceObject(); err != nil {
			markUnknown(err, "namespaceObject")
		} else {
			in.Review["namespaceObject"] = stored.Unstructured(namespace)
		}
	}
	return in
}

func runRego(program *rego.Program, r *policy.Request, parameters map[string]any) (result policy.Result) {
	others := &inventory{request: r, kinds: program.InventoryKinds()}
	in := inputOf(program, r)
	in.Parameters = parameters
	in.Inventory = others.read

	messages, notRun := program.Run(in)
	var uncertain []string
	if others.wasRead {
		messages, uncertain, notRun = others.classify(program, in, messages, notRun)
	}
	result.NotRun = notRun
	for _, message := range slices.Concat(messages, uncertain) {
		violation := policy.Violation{ReadsSecret: others.readSecrets}
		if program.Mentions(message) {
			violation.Message = message // It is a constant of the program, so it reveals nothing of the object.
		} else {
			violation.Computed = message
		}
		if slices.Contains(uncertain, message) {
			violation.Caveat = "it rests on data.inventory, and the cluster may have objects that are not in the input"
		}
		result.Violations = append(result.Violations, violation)
	}
	return result
}
