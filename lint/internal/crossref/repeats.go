package crossref

import (
	"fmt"
	"slices"
	"sync"

	"github.com/slipway-krm/slipway/internal/base/lazy"
)

// forgiveUnreadable drops the warnings about objects that may be in a document with a syntax error.
func (c *checker) forgiveUnreadable(problems [][]problem) {
	words := sync.OnceValue(func() map[string]bool {
		read, found := map[int32]bool{}, map[string]bool{}
		for _, f := range c.judged {
			read[f.handle.Document] = true
		}
		for i, document := range c.scope.Input.Documents {
			if read[int32(i)] {
				continue
			}
			if tree := c.scope.Input.Parse(i); len(tree.Objects) == 0 && len(tree.Findings) > 0 {
				for _, word := range nameLike().FindAll(document.Body(), -1) {
					found[string(word)] = true
				}
			}
		}
		return found
	})
	for i := range problems {
		problems[i] = slices.DeleteFunc(problems[i], func(p problem) bool {
			if p.rule != missingObject && p.rule != emptySelector {
				return false
			}
			return c.judged[i].incomplete || p.rule == missingObject && words()[p.absent[1]] || p.rule == emptySelector && words()["containers"]
		})
	}
}

var nameLike = lazy.Regexp(`[\w.-]+`)

// dropRepeatsInBindings leaves an absent account to the workloads that cannot run without it.
func dropRepeatsInBindings(judged []*facts, problems [][]problem) {
	needed := map[[2]string]bool{}
	for i, f := range judged {
		for _, p := range problems[i] {
			if len(f.pods) > 0 && p.absent[0] == "ServiceAccount" && p.help == madeElsewhere {
				needed[p.absent] = true
			}
		}
	}
	for i, f := range judged {
		if f.kind.Group == rbacGroup {
			problems[i] = slices.DeleteFunc(problems[i], func(p problem) bool { return needed[p.absent] })
		}
	}
}

// manyAbsent is how many missing objects of a kind show that the kind is kept somewhere else, if the input has none.
const manyAbsent = 6

// sumUpAbsentKinds leaves one warning for each such kind.
func (v *inventory) sumUpAbsentKinds(problems [][]problem) {
	absent := map[string]map[string]bool{}
	for _, p := range slices.Concat(problems...) {
		if kind := p.absent[0]; kind != "" && len(v.objects.find(kind, everything, "")) == 0 {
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
