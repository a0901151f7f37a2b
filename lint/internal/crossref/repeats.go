package crossref

import (
	"fmt"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/slipway-krm/slipway/internal/base/group"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

// dropRepeatsInBindings reports an absent ServiceAccount only on the workloads that need it, and not also on bindings.
func dropRepeatsInBindings(faulty []*examination) {
	needed := map[absentObject]bool{}
	for _, x := range faulty {
		for _, p := range x.problems {
			if p.absent.kind == "ServiceAccount" && p.help == check.MadeElsewhereHelp && makesPods(x.entry) {
				needed[p.absent] = true
			}
		}
	}
	for _, x := range faulty {
		if x.entry.Group == rbacv1.GroupName {
			x.problems = slices.DeleteFunc(x.problems, func(p *problem) bool { return needed[p.absent] })
		}
	}
}

func makesPods(e *index.Entry) bool {
	isPod := func(l *index.Labelled) bool { return l.Kind == "Pod" }
	return slices.ContainsFunc(slices.Collect(index.Facts[*index.Labelled](e)), isPod)
}

// manyAbsent is the number of missing objects that shows their kind to be kept elsewhere, if the input has none of it.
const manyAbsent = 6

// sumUpAbsentKinds replaces the warnings about a kind that is evidently kept elsewhere with a single one.
func (v *inventory) sumUpAbsentKinds(faulty []*examination) {
	var absences []*problem
	for _, x := range faulty {
		for _, p := range x.problems {
			if kind := p.absent.kind; kind != "" && len(v.Find(kind, index.Any, "")) == 0 {
				absences = append(absences, p)
			}
		}
	}
	firstOf := map[string]*problem{}
	for _, ofKind := range group.By(absences, func(p *problem) string { return p.absent.kind }) {
		if count := len(group.By(ofKind, func(p *problem) string { return p.absent.name })); count >= manyAbsent {
			first := ofKind[0]
			kind := first.absent.kind
			first.message += fmt.Sprintf(", nor are %d others that are referred to", count-1)
			const help = "the input has no %s at all; if they are made elsewhere, give them with --existing"
			first.help = fmt.Sprintf(help, kind)
			firstOf[kind] = first
		}
	}
	isSummedUp := func(p *problem) bool {
		first := firstOf[p.absent.kind]
		return first != nil && first != p
	}
	for _, x := range faulty {
		x.problems = slices.DeleteFunc(x.problems, isSummedUp)
	}
}
