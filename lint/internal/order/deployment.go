package order

import (
	"cmp"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

// deployment is the graph of events that lead from a new cluster to the one that the input describes.
type deployment struct {
	cluster *check.Cluster
	all     *index.Complete
	// goals are the events that must be able to happen.
	goals []*event

	rollouts []*rollout
	// byDeployer finds rollouts by their deployer's kind, name and namespace.
	byDeployer index.Table[*rollout]
	// applied maps each object to the event that creates it. An object that exists from the start has no entry.
	applied map[*index.Entry]*event
	// readiness maps objects to the events at which they become ready. It is filled on demand.
	readiness map[*index.Entry]*event
	// crdAndNamespaceProviders caches the providers of each CRD and Namespace, since many objects ask.
	crdAndNamespaceProviders lazy.Map[index.Ref, []provider]
	// consumers caches the answer of findConsumers for each namespace.
	consumers lazy.Map[string, map[string][]provider]
}

// rollout is the events of one unit.
type rollout struct {
	*deployment
	unit *unit.Unit
	name string
	// deployer is nil if it is in another cluster.
	deployer *index.Entry
	objects  []*index.Entry
	// start is the event at which the controller has all that it needs to build the unit.
	start *event
	// last is the latest event that has been added.
	last *event
}

func newDeployment(c *check.Cluster, all *index.Complete, units []*unit.Unit) *deployment {
	d := &deployment{
		cluster:    c,
		all:        all,
		byDeployer: index.Table[*rollout]{},
		applied:    make(map[*index.Entry]*event, len(all.All)),
		readiness:  map[*index.Entry]*event{},
	}
	objects := map[*unit.Unit][]*index.Entry{}
	for _, e := range all.All {
		if !e.IsExisting() && !e.Unfinished() && !e.IsSkipped(e.Object) {
			objects[e.Unit()] = append(objects[e.Unit()], e)
		}
	}
	for _, u := range units {
		d.add(u, objects[u])
	}
	return d
}

func (d *deployment) add(u *unit.Unit, objects []*index.Entry) {
	r := &rollout{deployment: d, unit: u, name: u.Deployer.Kind + " " + u.Deployer.Name(), objects: objects}
	namespace := cmp.Or(u.Deployer.Namespace(), u.Parent.Namespace)
	namesakes := d.all.Find(u.Deployer.Kind, u.Deployer.Name(), namespace)
	r.deployer = cmp.Or(entryOf(u.Deployer, u, namesakes), entryOf(u.Deployer, u.Parent, namesakes))
	r.start = &event{name: r.name, listNeeds: r.needsToStart}
	r.last = r.start
	d.goals = append(d.goals, r.start)
	if addStages := controllers[u.Deployer.GroupKind()]; addStages != nil {
		addStages(r)
	}
	d.rollouts = append(d.rollouts, r)
	d.byDeployer.Add(u.Deployer.Kind, u.Deployer.Name(), namespace, r)
}

// rolloutsOf returns the rollouts of the units that an object deploys, if it is a deployer.
func (d *deployment) rolloutsOf(e *index.Entry) []*rollout {
	return d.byDeployer.Find(e.Kind, e.Name, e.KnownNamespace())
}

// entryOf finds the entry of object o in a unit. A root may have several of that name, meant for different clusters.
func entryOf(o *manifest.Object, holder *unit.Unit, namesakes []*index.Entry) *index.Entry {
	for _, e := range namesakes {
		if e.Unit() == holder && (len(namesakes) == 1 || yamlnode.Equal(e.Object().Node, o.Node)) {
			return e
		}
	}
	return nil
}

// then adds an event that follows the unit's earlier events. listNeeds gives its further needs, and may be nil.
func (r *rollout) then(listNeeds func() []*need) *event {
	previous := after(r.last)
	r.last = &event{name: r.name, listNeeds: func() []*need {
		if listNeeds == nil {
			return []*need{previous}
		}
		return append([]*need{previous}, listNeeds()...)
	}}
	return r.last
}

// apply adds a stage that creates some objects.
func (r *rollout) apply(objects []*index.Entry, listNeeds func() []*need) {
	stage := r.then(listNeeds)
	for _, e := range objects {
		r.applied[e] = stage
	}
	r.goals = append(r.goals, stage)
}

func (r *rollout) needsToStart() []*need {
	if r.deployer == nil {
		return nil
	}
	needs := r.follow(r.deployer, startReaders[r.deployer.GroupKind()])
	// A unit that contains its own deployer was started by hand, together with all that it is built from.
	if r.deployer.Unit() == r.unit {
		return slices.DeleteFunc(needs, func(n *need) bool { return n.why != dependency })
	}
	if applied := r.applied[r.deployer]; applied != nil {
		return slices.Insert(needs, 0, after(applied))
	}
	// Whoever applies the first Application by hand applies its project too.
	if r.deployer.GroupKind() == deployer.Application {
		return nil
	}
	return needs
}
