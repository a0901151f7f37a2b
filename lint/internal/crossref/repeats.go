package crossref

import (
	"fmt"
	"slices"

	"github.com/slipway-krm/slipway/lint/internal/index"
)

// dropRepeatsInBindings leaves an absent account to the workloads that cannot run without it.
func dropRepeatsInBindings(judged []*index.Entry, problems [][]problem) {
	needed := map[[2]string]bool{}
	for i, e := range judged {
		for _, p := range problems[i] {
			if p.absent[0] == "ServiceAccount" && p.help == madeElsewhere && makesPods(e) {
				needed[p.absent] = true
			}
		}
	}
	for i, e := range judged {
		if e.Group == rbacGroup {
			problems[i] = slices.DeleteFunc(problems[i], func(p problem) bool { return needed[p.absent] })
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
func (v *inventory) sumUpAbsentKinds(problems [][]problem) {
	absent := map[string]map[string]bool{}
	for _, p := range slices.Concat(problems...) {
		if kind := p.absent[0]; kind != "" && len(v.Find(kind, index.Any, "")) == 0 {
			if absent[kind] == nil {
				absent[kind] = map[string]bool{}
			}
			absent[kind][p.absent[1]] = true
		}
	}
	said := map[string]bool{}
	for i, all := range problems {
		problems[i] = nil
		for _, p := range all {
			if kind := p.absent[0]; len(absent[kind]) >= manyAbsent {
				if said[kind] {
					continue
				}
				said[kind] = true
				p.message += fmt.Sprintf(", nor are %d others that are referred to", len(absent[kind])-1)
				p.help = fmt.Sprintf("the input has no %s at all; if they are made elsewhere, give them with --existing", kind)
			}
			problems[i] = append(problems[i], p)
		}
	}
}
