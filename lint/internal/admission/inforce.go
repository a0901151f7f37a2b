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
	case p.isFromNeighbour:
		return policy.Maybe(errElsewhere)
	case p.Source.Unfinished():
		return policy.Maybe(errUnfinished)
	case p.Source.IsPlain():
		return d.isAppliedWith(p.Source, d.subject.Entry())
	}
	return policy.Yes
}

// isAppliedWith decides whether a policy in a plain file goes to the same cluster as an object. It goes by their
// folders, which may hold several clusters, examples and leftovers. Two manifests of the same name in sibling
// folders, such as staging and production, are for different clusters.
func (d *dispatcher) isAppliedWith(source, object *index.Entry) policy.Answer {
	if !index.InDifferentFolders(source, object) {
		return policy.Yes
	}
	nearness := index.CountCommonFolders(source, object)
	isCertain := !source.Unit().Unreached && !source.IsSample()
	for _, namesake := range d.cluster.Namesakes(source) {
		switch namesakeNearness := index.CountCommonFolders(namesake, object); {
		case !index.InDifferentFolders(namesake, source):
		case namesakeNearness > nearness:
			return policy.No
		case namesakeNearness == nearness && namesake.TextKey() != source.TextKey():
			isCertain = false
		}
	}
	isNearer := func(other *index.Entry) bool {
		return other.IsPlain() && index.CountCommonFolders(source, other) > nearness
	}
	if !isCertain || slices.ContainsFunc(d.cluster.Namesakes(object), isNearer) {
		return policy.Maybe(errElsewhere)
	}
	return policy.Yes
}
