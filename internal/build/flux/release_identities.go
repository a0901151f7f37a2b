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

// identity tells objects apart as kustomize does, which knows nothing of the release's namespace.
type identity struct {
	apiVersion, kind, namespace, name string
	// isApart holds for a hook that goes through kustomize without the ordinary objects.
	isApart bool
}

// checkIdentities reports what kustomize cannot load. Flux labels each release through that, even if it has no post-renderers.
func (r *helmReleaseBuilder) checkIdentities(built unit.Built, strategy strategy) (refusals []finding.Finding) {
	rendered, first := &unit.Unit{Built: built}, map[identity]*manifest.Object{}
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
			isApart:    isHook && strategy == separate,
		}
		object := gitops.Object{Object: o, Unit: rendered}
		switch twin, prefix := first[id], o.Get("metadata", "generateName"); {
		case id.name == "" && prefix != nil:
			f := object.Invalid(prefix, "the %s has no name, which Flux needs to pass it through kustomize", o.Kind)
			refusals = append(refusals, withHelpOnHooks(f, "give it a name", isHook))
		case id.name == "": // the linter reports that
		case twin != nil:
			f := object.Invalid(o.Get("metadata", "name"), "%s makes %s %q twice, which Flux refuses", r.Object, o.Kind, id.name)
			help := "the first comes from " + templateOf(twin) + "; rename or remove one"
			refusals = append(refusals, withHelpOnHooks(f, help, isHook || hook.Of(twin) != nil))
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

// templateOf reads the comment with which a rendering starts each document.
func templateOf(o *manifest.Object) string {
	_, rest, _ := bytes.Cut(o.Tree.Document.Body(), []byte("# Source: "))
	name, _, _ := bytes.Cut(rest, []byte("\n"))
	return string(name)
}
