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

// WithNeighbours calls work with a view whose OfProject also gives the objects of the cluster's neighbours.
func (v *View) WithNeighbours(work func(*View)) {
	wide := v.cluster.View()
	wide.seesNeighbours = true
	work(wide)
	v.record(wide.reads...)
}

func (c *Cluster) ofNeighbours(domain string) (found []*index.Entry) {
	if len(c.OwnUnits) == len(c.Units) {
		return nil
	}
	offers := c.Run.known.Get(domain, func(any) any { return c.offersOf(domain) }).([]offer)
	for _, other := range offers {
		isNeighbour := func(own *unit.Unit) bool {
			return isAlone(own) && isAlone(other.unit) || index.MayMeet(own, other.unit)
		}
		if !slices.Contains(c.OwnUnits, other.unit) && slices.ContainsFunc(c.OwnUnits, isNeighbour) {
			found = append(found, other.objects...)
		}
	}
	return found
}

// offer is a project's objects in a unit that may be some cluster's neighbour.
type offer struct {
	unit    *unit.Unit
	objects []*index.Entry
}

func (r *Run) offersOf(domain string) (offers []offer) {
	hasUnknownDestination := slices.ContainsFunc(r.Units, index.GoesAnywhere)
	for _, u := range r.Units {
		mayBeNeighbour := hasUnknownDestination && u.Deployer != nil ||
			isAlone(u) && (u.IsPlain() || holdsOnlyPolicies(u, domain))
		if mayBeNeighbour && u.Mentions(domain) {
			offers = append(offers, offer{u, slices.DeleteFunc(r.IndexOf(u).OfProject(domain), (*index.Entry).IsSample)})
		}
	}
	return offers
}

func isAlone(u *unit.Unit) bool { return u.Cluster == "" && !u.Unreached && !u.Undeployed }

// holdsOnlyPolicies allows for the Namespaces and the roles that come with them.
func holdsOnlyPolicies(u *unit.Unit, domain string) bool {
	return !slices.ContainsFunc(u.Documents().Documents, func(d *yamltext.Document) bool {
		return !slices.ContainsFunc([]string{domain, "Namespace", "rbac.authorization.k8s.io"}, d.Mentions)
	})
}

// hasNameIn gives a test for the namesakes of some objects.
func hasNameIn(entries []*index.Entry) func(*index.Entry) bool {
	names := map[index.FullName]bool{}
	for _, e := range entries {
		names[e.FullName()] = true
	}
	return func(e *index.Entry) bool { return names[e.FullName()] }
}
