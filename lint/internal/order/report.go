package order

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/kube/reftable"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

// cause says which field of which object a need comes from. It is zero if the need only follows from the stages' order.
type cause struct {
	referrer *index.Entry
	link
	providers []provider
}

// isForCRD reports whether the object needs the CRD of its own kind.
func (c cause) isForCRD() bool { return c.target.GroupKind == manifest.CRDKind && c.at == nil }

// reason is a kind of need, with the words that report it.
type reason struct {
	// message is a format with one verb, for what is needed. If it is empty, the finding only lists the cycle.
	message, help string
}

var (
	dryRun = &reason{
		"Flux's dry run fails without %s",
		"deploy that from a Kustomization of its own, on which this object's Kustomization depends",
	}
	argoDryRun = &reason{
		"Argo CD's dry run fails without %s",
		"give this object the sync option SkipDryRunOnMissingResource=true, or move it to another Application",
	}
	install = &reason{
		"Helm cannot install the release without %s",
		"deploy that before this release; a chart's own CRDs go into its crds folder",
	}
	syncWave      = &reason{"the sync stops at this object without %s", "give this object a later wave"}
	firstConsumer = &reason{
		"this claim is waited for, and is not bound without %s",
		"apply the claim together with the first workload that mounts it",
	}
	running = &reason{
		"this object is waited for, and is not ready without %s",
		"deploy that together with this object, or before it",
	}
	dependency  = &reason{help: "remove this dependency, or move what is needed to a unit of its own"}
	input       = &reason{"this cannot be built without %s", "deploy that from a unit that does not wait for this one"}
	healthCheck = &reason{help: "remove this health check"}
)

// reasonsByLikelihood lists the reasons with the likeliest mistakes first.
var reasonsByLikelihood = []*reason{
	dryRun, argoDryRun, install, syncWave, firstConsumer, running, dependency, input, healthCheck,
}

// fromCulprit rotates a cycle so that it starts at the need to report. Of equally likely needs, that is the last.
func fromCulprit(cycle []*need) []*need {
	for _, why := range reasonsByLikelihood {
		for i, n := range slices.Backward(cycle) {
			if n.why == why {
				return slices.Concat(cycle[i:], cycle[:i])
			}
		}
	}
	return cycle
}

func report(cycle []*need) finding.Finding {
	culprit := cycle[0]
	o := culprit.referrer.Object()
	at := culprit.at
	if at == nil && culprit.target.GroupKind == reftable.Namespace {
		at = o.Get("metadata", "namespace")
	}
	at = cmp.Or(at, o.Get("kind"))
	names := namesIn(cycle)
	chain := strings.Join(append(names, names[0]), " -> ")
	if isOnlyDependencies(cycle) {
		const message = "the dependencies form a circle, so none of them is applied: %s"
		return o.Finding(finding.GitOpsInvalid, at, message, strings.ReplaceAll(chain, o.Kind+" ", ""))
	}
	message := "each of these waits for the next: " + chain
	if culprit.why.message != "" {
		message = fmt.Sprintf(culprit.why.message, culprit.wanted()) + ", which " + culprit.origin()
		if len(names) > 2 && culprit.providers[0].unit != culprit.referrer.Unit() {
			message += ": " + chain
		}
	}
	return o.Finding(rule, at, "on a new cluster, %s", message).WithHelp(culprit.why.help)
}

// isOnlyDependencies reports whether each step from one deployer to another is an item of dependsOn.
func isOnlyDependencies(cycle []*need) bool {
	return !slices.ContainsFunc(cycle, func(n *need) bool {
		return n.why != dependency && (n.why != nil || n.owner.name != n.anyOf[0].name)
	})
}

func namesIn(cycle []*need) (names []string) {
	for _, n := range cycle {
		names = append(names, n.owner.name)
	}
	names = slices.Compact(names)
	if last := len(names) - 1; last > 0 && names[last] == names[0] {
		return names[:last]
	}
	return names
}

func (c cause) wanted() string {
	switch {
	case c.why == firstConsumer:
		return "a pod of " + c.providers[0].entry.Kind + " " + c.providers[0].entry.Name
	case c.isForCRD():
		return "the CRD of " + c.target.Name
	}
	return fmt.Sprintf("%s %q", c.target.Kind, c.target.Name)
}

// origin says where the wanted object comes from.
func (c cause) origin() string {
	p := c.providers[0]
	switch by := p.unit.Deployer; {
	case p.unit == c.referrer.Unit() && p.unit.Apply.ByArgoCD && p.entry != nil:
		return fmt.Sprintf("comes in %s, after this object's %s", syncOf(p.entry).Wave(), syncOf(c.referrer).Wave())
	case by == nil:
		return "comes from " + p.event.name + " only later"
	case p.unit == c.referrer.Unit():
		return "comes with the same " + by.Kind
	default:
		return "comes from " + by.Kind + " " + by.Name() + " only later"
	}
}
