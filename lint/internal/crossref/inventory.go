package crossref

import (
	"fmt"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/parallel"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

// inventory is a cluster's objects, and what will be made from them.
type inventory struct {
	*index.Complete
	provided index.Table[provision]
	// twins has the earlier object with the same identity.
	twins map[*index.Entry]*index.Entry
	doubts
}

func newInventory(all *index.Complete, isCollection bool) *inventory {
	v := &inventory{Complete: all, provided: index.Table[provision]{}}
	parallel.Do(v.findTwins, v.addProvisions)
	v.doubts = doubts{isCollection, findAlternatives(v.twins)}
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

func (v *inventory) examine(e *index.Entry) (problems []problem) {
	if twin := v.twins[e]; twin != nil && !v.areAlternatives(e, twin) {
		help := "the first is in " + twin.File()
		if twin.File() == e.File() {
			help = "the first is earlier in the same input"
		}
		problems = append(problems, problem{rule: duplicate, at: nameMark, message: fmt.Sprintf("%s %q is defined twice", e.Kind, e.Name), help: help})
	}
	said := map[string]bool{}
	for _, n := range index.FactOf[needs](e) {
		// Ten variables from one absent Secret are one fault.
		for _, p := range v.examineNeed(e, n) {
			if !said[p.message] {
				said[p.message], problems = true, append(problems, p)
			}
		}
	}
	for s := range index.Facts[*selector](e) {
		problems = append(problems, v.examineSelector(e, s)...)
	}
	for m := range index.Facts[*monitor](e) {
		problems = append(problems, v.examineMonitor(e, m)...)
	}
	for a := range index.Facts[*autoscaler](e) {
		problems = append(problems, v.examineAutoscaler(e, a)...)
	}
	return slices.DeleteFunc(problems, func(p problem) bool {
		return p.rule == missingObject && v.MayLack(e, p.absent[1]) || p.rule == emptySelector && v.MayLack(e, "containers")
	})
}
