package gatekeeper

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/policy"
)

// expansion is the spec of an ExpansionTemplate, by which Gatekeeper judges a workload by the pods that it would make.
type expansion struct {
	ApplyTo           applyTo                 `json:"applyTo"`
	TemplateSource    string                  `json:"templateSource"`
	GeneratedGVK      metav1.GroupVersionKind `json:"generatedGVK"`
	EnforcementAction string                  `json:"enforcementAction"`
}

var expansionOf = check.PerText(specOf[expansion])

// generated is an object that Gatekeeper generates from a part of the request's object, such as a pod template.
type generated struct {
	review
	// action replaces the constraint's enforcementAction, unless it is empty.
	action string
	// path is the path of that part in the request's object.
	path string
}

// maxGenerated bounds what a request expands to, since templates may overlap or form a circle.
const maxGenerated = 30

// expand returns the objects generated from a request, and from those in turn, as from a CronJob to a Job to a Pod.
func (in *installation) expand(r *policy.Request) (all []generated) {
	expand := func(parent *policy.Request, path string) {
		for _, x := range in.expansions {
			if !x.ApplyTo.has(parent.Kind) || len(all) == maxGenerated {
				continue
			}
			if child := x.generate(parent); child != nil {
				all = append(all, generated{
					review: review{Request: child, isGenerated: true},
					action: x.EnforcementAction,
					path:   path + "." + x.TemplateSource,
				})
			}
		}
	}
	expand(r, "")
	for i := 0; i < len(all); i++ { // the list grows
		expand(all[i].Request, all[i].path)
	}
	return all
}

func (x *expansion) generate(parent *policy.Request) *policy.Request {
	content, isFound, _ := unstructured.NestedMap(parent.Object(), strings.Split(x.TemplateSource, ".")...)
	if !isFound {
		return nil
	}
	child := parent.With(content)
	child.Kind = schema.GroupVersionKind(x.GeneratedGVK)
	child.Resource = schema.GroupVersionResource{}
	child.Name = strings.ToLower(parent.Name + "-" + child.Kind.Kind)
	child.OldObject = func() policy.Object { return nil }

	object := unstructured.Unstructured{Object: content}
	object.SetGroupVersionKind(child.Kind)
	object.SetNamespace(child.Namespace)
	object.SetName(child.Name)
	owner := metav1.OwnerReference{Name: parent.Name}
	owner.APIVersion, owner.Kind = parent.Kind.ToAPIVersionAndKind()
	object.SetOwnerReferences(append(object.GetOwnerReferences(), owner))
	return child
}

// judgeGenerated is judge for a generated object, which Gatekeeper's mutators change first.
func (c *constraint) judgeGenerated(g generated) policy.Result {
	result := c.judge(g.review)
	for i := range result.Violations {
		violation := &result.Violations[i]
		violation.Code += "\n" + g.path
		if g.action != "" {
			violation.Enforced = g.action == deny
		}
		if slices.ContainsFunc(c.installed.mutators, func(m *mutator) bool { return m.mayChange(g.review) }) {
			violation.Caveat = cmp.Or(violation.Caveat, "a mutation by Gatekeeper, which is not run, might fix this")
		}
	}
	return result
}
