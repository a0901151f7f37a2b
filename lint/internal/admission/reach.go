package admission

import (
	"errors"
	"slices"

	"github.com/slipway-krm/slipway/lint/internal/index"
	"github.com/slipway-krm/slipway/lint/internal/policy"
)

var (
	errElsewhere  = errors.New("this policy is not known to be deployed with some objects that it may refuse or change")
	errUnfinished = errors.New("it lies beneath a build that has failed, and that might change it")
)

// ifInForce keeps a policy's result only if the policy is in the subject's cluster.
func (d *dispatcher) ifInForce(p *enginePolicy, result policy.Result) policy.Result {
	if result.IsEmpty() {
		return result
	}
	return result.If(d.isInForce(p))
}

func (d *dispatcher) isInForce(p *enginePolicy) policy.Answer {
	switch {
	case p.isOfNeighbour:
		return policy.Maybe(errElsewhere)
	case p.Source.Unfinished():
		return policy.Maybe(errUnfinished)
	case p.Source.IsPlain():
		return d.isAppliedWith(p.Source, d.subject.Entry())
	}
	return policy.Yes
}

// isAppliedWith goes by the folders of plain files, which may hold several clusters, examples and leftovers.
// Namesakes in folders side by side, such as staging and production, are for different clusters.
func (d *dispatcher) isAppliedWith(source, object *index.Entry) policy.Answer {
	if !index.LieApart(source, object) {
		return policy.Yes
	}
	nearness := index.Nearness(source, object)
	isCertain := !source.Unit().Unreached && !source.IsSample()
	for _, rival := range d.cluster.Namesakes(source) {
		switch rivalNearness := index.Nearness(rival, object); {
		case !index.LieApart(rival, source):
		case rivalNearness > nearness:
			return policy.No
		case rivalNearness == nearness && rival.Text() != source.Text():
			isCertain = false
		}
	}
	isNearer := func(twin *index.Entry) bool { return twin.IsPlain() && index.Nearness(source, twin) > nearness }
	if !isCertain || slices.ContainsFunc(d.cluster.Namesakes(object), isNearer) {
		return policy.Maybe(errElsewhere)
	}
	return policy.Yes
}
