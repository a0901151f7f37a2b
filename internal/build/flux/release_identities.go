package flux

import (
	"bytes"
	"cmp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/hook"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
)

// identity is what kustomize tells objects apart by. It does not know the release's namespace.
type identity struct {
	apiVersion, kind, namespace, name string
	// isSeparate is true for a hook that goes through kustomize separately from the ordinary objects.
	isSeparate bool
}

// checkIdentities reports the objects that kustomize cannot load: those without a name, and duplicates.
// Flux passes every release through kustomize to label it, even if it has no post-renderers.
func (r *releaseBuilder) checkIdentities(built unit.Built, strategy strategy) (refusals []finding.Finding) {
	rendered := &unit.Unit{Built: built}
	first := map[identity]*manifest.Object{}
	for _, o := range built.Objects() {
		isHook := hook.Of(o) != nil
		if isHook && strategy == noHooks {
			continue
		}
		id := identity{
			apiVersion: o.APIVersion,
			kind:       o.Kind,
			namespace:  cmp.Or(o.Namespace(), metav1.NamespaceDefault),
			name:       o.Name(),
			isSeparate: isHook && strategy == separate,
		}
		object := gitops.Object{Object: o, Unit: rendered}
		earlier := first[id]
		prefix := o.Get("metadata", "generateName")
		switch {
		case id.name == "" && prefix != nil:
			f := object.Invalid(prefix, "the %s has no name, which Flux needs to pass it through kustomize", o.Kind)
			refusals = append(refusals, withHelpOnHooks(f, "give it a name", isHook))
		case id.name == "": // the linter reports that
		case earlier != nil:
			const message = "%s makes %s %q twice, which Flux refuses"
			f := object.Invalid(o.Get("metadata", "name"), message, r.Object, o.Kind, id.name)
			help := "the first comes from " + templateOf(earlier) + "; rename or remove one"
			refusals = append(refusals, withHelpOnHooks(f, help, isHook || hook.Of(earlier) != nil))
		default:
			first[id] = o
		}
	}
	return refusals
}

func withHelpOnHooks(f finding.Finding, help string, isOfHook bool) finding.Finding {
	if isOfHook {
		help += ", or keep hooks from kustomize with postRenderStrategy: nohooks"
	}
	return f.WithHelp(help)
}

// templateOf returns the name of the template that made an object, from the comment at the start of its document.
func templateOf(o *manifest.Object) string {
	_, rest, _ := bytes.Cut(o.Tree.Document.Body(), []byte("# Source: "))
	name, _, _ := bytes.Cut(rest, []byte("\n"))
	return string(name)
}
