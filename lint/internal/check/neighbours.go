package check

import (
	"slices"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

// A cluster's neighbours are the units that are judged apart from it, although they may be applied to the same server:
//   - Applications of the same Argo CD, if one of the two destinations is not known.
//   - For a unit that is judged alone, the plain files and the units that hold nothing but policies.

// WithNeighbours calls work with a view whose OfProject also returns the objects of the cluster's neighbours.
func (v *View) WithNeighbours(work func(*View)) {
	wide := v.cluster.View()
	wide.seesNeighbours = true
	work(wide)
	v.record(wide.reads...)
}

// ofNeighbours lists the neighbours' objects whose API group is in a domain.
func (c *Cluster) ofNeighbours(domain string) (found []*index.Entry) {
	if len(c.OwnUnits) == len(c.Units) {
		return nil
	}
	find := func(any) any { return c.neighbourCandidates(domain) }
	candidates := c.Run.results.Get(domain, find).([]neighbourCandidate)
	for _, other := range candidates {
		isNeighbour := func(own *unit.Unit) bool {
			return isAlone(own) && isAlone(other.unit) || index.MayShareCluster(own, other.unit)
		}
		if !slices.Contains(c.OwnUnits, other.unit) && slices.ContainsFunc(c.OwnUnits, isNeighbour) {
			found = append(found, other.objects...)
		}
	}
	return found
}

// neighbourCandidate is a unit that may be some cluster's neighbour, with its objects of one domain.
type neighbourCandidate struct {
	unit    *unit.Unit
	objects []*index.Entry
}

func (r *Run) neighbourCandidates(domain string) (candidates []neighbourCandidate) {
	hasUnknownDestination := slices.ContainsFunc(r.Units, index.HasUnknownDestination)
	for _, u := range r.Units {
		mayShareDestination := hasUnknownDestination && u.Deployer != nil
		mayBeNeighbour := mayShareDestination || isAlone(u) && (u.IsPlain() || holdsOnlyPolicies(u, domain))
		if mayBeNeighbour && u.Mentions(domain) {
			objects := slices.DeleteFunc(r.IndexOf(u).OfProject(domain), (*index.Entry).IsSample)
			candidates = append(candidates, neighbourCandidate{u, objects})
		}
	}
	return candidates
}

func isAlone(u *unit.Unit) bool { return u.Cluster == "" && !u.Unreached && !u.Undeployed }

// holdsOnlyPolicies reports whether a unit contains only a domain's objects, and Namespaces and RBAC to go with them.
func holdsOnlyPolicies(u *unit.Unit, domain string) bool {
	return !slices.ContainsFunc(u.Documents().Documents, func(d *yamltext.Document) bool {
		return !slices.ContainsFunc([]string{domain, "Namespace", "rbac.authorization.k8s.io"}, d.Mentions)
	})
}

// hasNameIn returns a predicate for the objects that have the same full name as one of the entries.
func hasNameIn(entries []*index.Entry) func(*index.Entry) bool {
	names := map[index.FullName]bool{}
	for _, e := range entries {
		names[e.FullName()] = true
	}
	return func(e *index.Entry) bool { return names[e.FullName()] }
}
