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

// kindOf returns nil for an unknown kind. Of several copies of a CRD, it uses the one in the file's own cluster.
func (q *query) kindOf(t typeMeta) *openapi.Kind {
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
		run = q.repairedRun()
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

// kindNamed finds a kind by its name alone. It returns the preferred version, and favours a built-in kind.
func (q *query) kindNamed(name string) *openapi.Kind {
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

// mayLackCRD reports whether the run may lack a kind's current CRD. That is so if the half-typed file has broken
// a build that may contain the CRD, or if the file may itself contain a newer one.
func (q *query) mayLackCRD(kind schema.GroupKind) bool {
	lacksIt := func(u *unit.Unit) bool { return q.breaks(u) && !q.Kinds().Own[u].Defines(kind) }
	return bytes.Contains(q.text, []byte("CustomResourceDefinition")) || slices.ContainsFunc(q.Units, lacksIt)
}

// repairedRun builds the units with the cursor's file repaired, to get their CRDs.
// The CRDs do not depend on the content of the cursor's object, so the key has only the object's identity.
func (q *query) repairedRun() Run {
	if q.role == helm.Template { // a template cannot be repaired, so it is left empty
		return q.RunWith([]byte{}, nil)
	}
	return q.RunWith(q.Repair(q.Root), q.Repair(yamlnode.NewString(identityOf(q.Root))))
}

// breaks reports whether a unit lacks objects because of the cursor's file.
func (q *query) breaks(u *unit.Unit) bool {
	isInFile := func(f finding.Finding) bool { return q.Files.RealPath(f.Location().File) == q.file }
	return u.Missing != unit.Nothing && slices.ContainsFunc(u.Findings, isInFile)
}
