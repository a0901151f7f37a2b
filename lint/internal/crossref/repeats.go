package crossref

import (
	"cmp"
	"fmt"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/slipway-krm/slipway/internal/base/group"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

// dropRepeatsInBindings leaves an absent account to the workloads that cannot run without it.
func dropRepeatsInBindings(faulty []*examination) {
	needed := map[[2]string]bool{}
	for _, x := range faulty {
		for _, p := range x.problems {
			if p.absent[0] == "ServiceAccount" && p.help == madeElsewhere && makesPods(x.entry) {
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

// manyAbsent is how many missing objects of a kind show that the kind is kept somewhere else, if the input has none.
const manyAbsent = 6

// sumUpAbsentKinds leaves one warning for each such kind.
func (v *inventory) sumUpAbsentKinds(faulty []*examination) {
	var absences []*problem
	for _, x := range faulty {
		for _, p := range x.problems {
			if kind := p.absent[0]; kind != "" && len(v.Find(kind, index.Any, "")) == 0 {
				absences = append(absences, p)
			}
		}
	}
	firstOf := map[string]*problem{}
	for _, ofKind := range group.By(absences, func(p *problem) string { return p.absent[0] }) {
		if count := len(group.By(ofKind, func(p *problem) string { return p.absent[1] })); count >= manyAbsent {
			first, kind := ofKind[0], ofKind[0].absent[0]
			first.message += fmt.Sprintf(", nor are %d others that are referred to", count-1)
			const help = "the input has no %s at all; if they are made elsewhere, give them with --existing"
			first.help = fmt.Sprintf(help, kind)
			firstOf[kind] = first
		}
	}
	for _, x := range faulty {
		x.problems = slices.DeleteFunc(x.problems, func(p *problem) bool { return cmp.Or(firstOf[p.absent[0]], p) != p })
	}
}
