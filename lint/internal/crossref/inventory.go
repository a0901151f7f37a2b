package crossref

import (
	"fmt"

	"github.com/slipway-krm/slipway/internal/base/parallel"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

// inventory is a cluster's objects, and what will be made from them.
type inventory struct {
	*index.Complete
	provided index.Table[provision]
	// twins has the earlier object with the same identity.
	twins map[*index.Entry]*index.Entry
	// repeating has each unit's plain files that define others' objects again.
	repeating    map[*unit.Unit]map[string]bool
	isCollection bool
	// everything has the objects of all clusters.
	everything func() *index.Index
}

func newInventory(all *index.Complete, isCollection bool) *inventory {
	v := &inventory{Complete: all, provided: index.Table[provision]{}, isCollection: isCollection}
	parallel.Do(v.findTwins, v.addProvisions)
	v.findRepeating()
	return v
}

func (v *inventory) addProvisions() {
	for _, e := range v.All {
		for _, p := range index.FactOf[provisions](e) {
			v.provided.Add(p.kind, p.name, p.namespace, p)
			if p.kind == anyKind {
				v.provided.Add(anyKind, index.Any, p.namespace, p)
			}
		}
	}
}

type problem struct {
	rule          *finding.Rule
	at            mark
	message, help string
	// absent is the kind and name of what is not in the input.
	absent [2]string
}

// reference is a fact by which an object names or selects others.
type reference interface{ examine(*examination) }

// examination follows the references of one object.
type examination struct {
	*inventory
	entry    *index.Entry
	problems []*problem
}

// examine gives nil for an object without problems.
func (v *inventory) examine(e *index.Entry) *examination {
	x := &examination{inventory: v, entry: e}
	x.examineTwin()
	for r := range index.Facts[reference](e) {
		r.examine(x)
	}
	if len(x.problems) == 0 {
		return nil
	}
	return x
}

func (x *examination) report(rule *finding.Rule, at mark, help, format string, args ...any) *problem {
	p := &problem{rule: rule, at: at, message: fmt.Sprintf(format, args...), help: help}
	x.problems = append(x.problems, p)
	return p
}
