package crossref

import (
	"fmt"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

// inventory is a cluster's objects, and what will be made from them.
type inventory struct{ *index.Complete }

type problem struct {
	rule          *finding.Rule
	at            mark
	message, help string
	// absent is the kind and name of what is not in the input.
	absent [2]string
	// within is set for a problem with an address in a value. It lacks the value itself.
	within *finding.Substring
	// first is set for an object that is defined twice.
	first func() finding.Location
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
	p := newProblem(rule, at, help, format, args...)
	x.problems = append(x.problems, p)
	return p
}

// newProblem is one that is not reported yet.
func newProblem(rule *finding.Rule, at mark, help, format string, args ...any) *problem {
	return &problem{rule: rule, at: at, help: help, message: fmt.Sprintf(format, args...)}
}
