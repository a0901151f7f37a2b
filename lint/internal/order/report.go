package order

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/lint/internal/index"
)

// cause says which field a need comes from. It is zero for one that only follows from how units are applied.
type cause struct {
	by *index.Entry
	link
	sources []source
}

// reason is a sort of need.
type reason struct {
	// message has a place for what is needed, and one for what makes that. Without it, the circle speaks for itself.
	message, help string
}

var (
	dryRun = &reason{
		"Flux's dry run fails without %s, which comes from %s",
		"deploy that from a Kustomization of its own, on which this object's Kustomization depends",
	}
	argoDryRun = &reason{
		"Argo CD's dry run fails without %s, which comes from %s",
		"give this object the sync option SkipDryRunOnMissingResource=true, or move it to another Application",
	}
	install = &reason{
		"Helm cannot install the release without %s, which comes from %s",
		"move the CRD to the chart's crds folder, or to a release that is installed first",
	}
	syncWave      = &reason{"the sync stops at this object without %s, which comes from %s", "give this object a later wave"}
	firstConsumer = &reason{
		"this claim is waited for, and is not bound without %s, which comes from %s",
		"apply the claim together with the first workload that mounts it",
	}
	running = &reason{
		"this object is waited for, and is not ready without %s, which comes from %s",
		"deploy that together with this object, or before it",
	}
	dependency  = &reason{help: "remove this dependency, or move what is needed to a unit of its own"}
	input       = &reason{"this cannot start without %s, which comes from %s", "move that to a unit that does not wait for this one"}
	healthCheck = &reason{help: "remove this health check"}
)

// blame has the likeliest mistakes first.
var blame = []*reason{dryRun, argoDryRun, install, syncWave, firstConsumer, running, dependency, input, healthCheck}

// fromCulprit turns a circle so that it starts at the need to report. Of equal ones, that is the one which closes it.
func fromCulprit(circle []*need) []*need {
	for _, why := range blame {
		for i, n := range slices.Backward(circle) {
			if n.why == why {
				return slices.Concat(circle[i:], circle[:i])
			}
		}
	}
	return circle
}

func (d *deployment) report(circle []*need) finding.Finding {
	culprit, o := circle[0], circle[0].by.Object()
	at := culprit.at
	if at == nil && culprit.target.Kind == "Namespace" {
		at = o.Get("metadata", "namespace")
	}
	at = cmp.Or(at, o.Get("kind"))
	names := namesIn(circle)
	way := strings.Join(append(names, names[0]), " -> ")
	if isOnlyDependencies(circle) {
		way = strings.ReplaceAll(way, o.Kind+" ", "")
		return o.Finding(finding.GitOpsInvalid, at, "the dependencies form a circle, so none of them is applied: %s", way)
	}
	message := "these wait for one another: " + way
	if culprit.why.message != "" {
		message = fmt.Sprintf(culprit.why.message, culprit.wanted(), culprit.origin())
		if len(names) > 2 {
			message += "; " + "these wait for one another: " + way
		}
	}
	return o.Finding(rule, at, "on a new cluster, %s", message).WithHelp(culprit.why.help)
}

// isOnlyDependencies reports whether each step from one deployer to another is an item of dependsOn.
func isOnlyDependencies(circle []*need) bool {
	return !slices.ContainsFunc(circle, func(n *need) bool {
		return n.why != dependency && (n.why != nil || n.of.name != n.anyOf[0].name)
	})
}

func namesIn(circle []*need) (names []string) {
	for _, n := range circle {
		names = append(names, n.of.name)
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
		return "the pods of " + c.sources[0].entry.Kind + " " + c.sources[0].entry.Name
	case c.target.GroupKind == manifest.CRDKind && c.at == nil:
		return "the CRD of " + c.target.Name
	}
	return fmt.Sprintf("%s %q", c.target.Kind, c.target.Name)
}

func (c cause) origin() string {
	s := c.sources[0]
	switch {
	case s.unit == c.by.Unit() && s.unit.Apply.ByArgoCD && s.entry != nil:
		return fmt.Sprintf("%s, after this object's %s", syncOf(s.entry).Wave(), syncOf(c.by).Wave())
	case s.unit.Deployer == nil:
		return s.event.name
	case s.unit == c.by.Unit():
		return "the same " + s.unit.Deployer.Kind
	}
	return s.unit.Deployer.Kind + " " + s.unit.Deployer.Name() + ", which waits for this"
}
