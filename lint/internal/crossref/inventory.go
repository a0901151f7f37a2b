package crossref

import (
	"fmt"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

// inventory is a cluster's objects, and the objects that will be generated from them.
type inventory struct{ *index.Complete }

// problem is a finding that has a mark in place of its node, since the object's tree is gone.
type problem struct {
	rule          *finding.Rule
	at            mark
	message, help string
	// absent is set if the problem is that an object is not in the input.
	absent absentObject
	// within is set for a problem with an address inside a value. It has only the offsets, not the value.
	within *finding.Substring
	// first locates the first definition of an object that is defined twice.
	first func() finding.Location
}

type absentObject struct{ kind, name string }

// reference is a fact by which an object names or selects others.
type reference interface{ examine(*examination) }

// examination follows the references of one object.
type examination struct {
	*inventory
	entry    *index.Entry
	problems []*problem
}

// examine returns an object's examination, or nil if that found no problem.
func (v *inventory) examine(e *index.Entry) *examination {
	x := &examination{inventory: v, entry: e}
	x.examineDuplicate()
	for r := range index.Facts[reference](e) {
		r.examine(x)
	}
	if len(x.problems) == 0 {
		return nil
	}
	return x
}

func (x *examination) report(rule *finding.Rule, at mark, help, format string, args ...any) *problem {
	p := newProblem(rule, at, help, format, args...)
	x.problems = append(x.problems, p)
	return p
}

// newProblem returns a problem without reporting it.
func newProblem(rule *finding.Rule, at mark, help, format string, args ...any) *problem {
	return &problem{rule: rule, at: at, help: help, message: fmt.Sprintf(format, args...)}
}
