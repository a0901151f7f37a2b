package complete

import (
	"bytes"
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/build/helm"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/openapi"
)

// kindOf is nil for an unknown kind. Of several copies of a CRD, it takes the one in the file's own cluster.
func (q *question) kindOf(t typeMeta) *openapi.Kind {
	if t.apiVersion == "" {
		return q.kindNamed(t.kind)
	}
	name := t.groupVersionKind()
	known := q.Catalog.Lookup(name)
	if t.kind == "" || known.BuiltIn() || known != nil && known.Project() != "" {
		return known
	}
	run := q.Run
	if q.mayLackCRD(name.GroupKind()) {
		run = q.mendedRun()
	}
	kinds := run.Kinds()
	shared := cmp.Or(kinds.Shared.Lookup(name), known)
	for _, u := range run.Units {
		if own := kinds.Own[u]; own.Defines(name.GroupKind()) && own.Lookup(name) != shared && u.IsBuiltFrom(q.file) {
			return own.Lookup(name)
		}
	}
	return shared
}

// kindNamed takes the preferred version, and a built-in kind before another.
func (q *question) kindNamed(name string) *openapi.Kind {
	named := slices.DeleteFunc(allKinds(q.Catalog), func(k *openapi.Kind) bool { return k.Kind != name })
	if len(named) == 0 {
		return nil
	}
	return named[max(0, slices.IndexFunc(named, (*openapi.Kind).BuiltIn))]
}

// allKinds lists each served version, the preferred one first.
func allKinds(catalog *openapi.Catalog) (all []*openapi.Kind) {
	for _, kind := range slices.Concat(catalog.Kinds(), catalog.ProjectKinds()) {
		all = append(all, catalog.Versions(kind.GroupKind())...)
		all = append(all, catalog.ProjectVersions(kind.GroupKind())...)
	}
	return all
}

// mayLackCRD holds if the half-typed file has broken a build that may have the CRD, or may itself have a newer one.
func (q *question) mayLackCRD(kind schema.GroupKind) bool {
	lacksIt := func(u *unit.Unit) bool { return q.breaks(u) && !q.Kinds().Own[u].Defines(kind) }
	return bytes.Contains(q.text, []byte("CustomResourceDefinition")) || slices.ContainsFunc(q.Units, lacksIt)
}

// mendedRun is for the CRDs, to which it does not matter what the cursor's object holds.
func (q *question) mendedRun() Run {
	if q.role == helm.Template { // it cannot be mended
		return q.RunWith([]byte{}, nil)
	}
	return q.RunWith(q.Mend(q.Root), q.Mend(yamlnode.NewString(identityOf(q.Root))))
}

// breaks reports whether a unit lacks objects because of the cursor's file.
func (q *question) breaks(u *unit.Unit) bool {
	isInFile := func(f finding.Finding) bool { return q.Files.RealPath(f.Location().File) == q.file }
	return u.Missing != unit.Nothing && slices.ContainsFunc(u.Findings, isInFile)
}
