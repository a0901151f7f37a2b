package plan

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/secret"
	"github.com/slipway-krm/slipway/internal/stage"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// GapWarnings has a warning for each previous unit that could not be read or built in full.
func (p *Pairs) GapWarnings() (outcomes []stage.Outcome) {
	for _, before := range p.previous {
		later := p.later[before.Unit]
		if len(before.gaps) == 0 || len(later) == 1 && later[0].Missing == unit.TheBuild {
			continue
		}
		message := "the previous state of %q could not be read or built in full, so some objects were not compared with it"
		if later == nil && (before.Deployer == nil || p.whyUninstalled(before.Unit) != "") {
			message = "%q is gone, and its previous state could not be read or built in full, so objects may be deleted unseen"
		}
		warning := finding.New(finding.Unchecked, message, before.Name).WithHelp(p.causeOf(before.gaps))
		outcomes = append(outcomes, stage.Outcome{Unit: before.Unit, Findings: []finding.Finding{warning}})
	}
	return outcomes
}

// causeOf explains the gaps of a previous unit. Those findings have not been through the settle stage,
// so only one that names what is not at hand is repeated. Any other could quote a secret.
func (p *Pairs) causeOf(gaps []finding.Finding) string {
	for _, gap := range gaps {
		help := gap.Help()
		switch gap.Lack().Remedy {
		case nil, finding.GiveValues: // that has a template's own words
			continue
		case finding.Pull:
			help = "run slipway pull with the same paths and the same --base or --previous"
		}
		return secret.Masker{p.secrets.All()}.Mask(strings.TrimSuffix(gap.Message()+"; "+help, "; "))
	}
	cause := "it has a finding of " + gaps[0].Rule().Name
	if site := gaps[0].NodeLocation(); site.File != "" {
		cause += fmt.Sprintf(" at %s:%d", site.File, max(1, site.Span.Line))
	}
	return cause + "; lint the previous state to see it"
}

// whyWithheld says why some deletions are not claimed, unless a unit that failed to build says so already.
func (p *Pairs) whyWithheld(before *earlierUnit, count int) []stage.Outcome {
	later := p.later[before.Unit]
	if len(later) == 1 && later[0].Missing == unit.TheBuild {
		return nil
	}
	const message = "%d of the previous objects of %q may be deleted, or may be in what could not be read or built"
	return stage.Each(finding.New(finding.Unchecked, message, count, before.Name))
}

// incompleteUnits lists the current units that lack objects, by their cluster.
func (p *Pairs) incompleteUnits() map[string][]*unit.Unit {
	incomplete := map[string][]*unit.Unit{}
	for _, u := range p.current {
		if u.Cluster != "" && p.isIncomplete(u) {
			incomplete[u.Cluster] = append(incomplete[u.Cluster], u)
		}
	}
	return incomplete
}

// mayMoveTo finds an incomplete unit that may have gained an object of a previous unit, or the deployer of that. It may be nil.
func (p *Pairs) mayMoveTo(incomplete map[string][]*unit.Unit, before *unit.Unit, id identity) *unit.Unit {
	for _, u := range incomplete[before.Cluster] {
		if p.mayHaveGained(u, id) {
			return u
		}
	}
	if before.Deployer == nil || p.later[before] != nil {
		return nil
	}
	return p.mayMoveTo(incomplete, before.Parent, deployerOf(before))
}

// mayHaveGained is false for a unit that is as it was. Otherwise each chart that is not pulled would hide all deletions.
func (p *Pairs) mayHaveGained(u *unit.Unit, id identity) bool {
	var before *unit.Unit
	if earlier := p.earlier[u]; earlier != nil {
		before = earlier[0].Unit
	}
	if mayDefine(u, id) && (before == nil || !mayDefine(before, id)) {
		return true
	}
	isOpaque := len(u.Sources) == 0 || len(u.Wants) > 0
	isChanged := before == nil || before.Missing < u.Missing || !slices.Equal(before.Wants, u.Wants) || !haveEqualDeployers(before, u)
	return isOpaque && isChanged && isLikelyIn(u, id)
}

// mayDefine searches the text, which need not be valid YAML.
func mayDefine(u *unit.Unit, id identity) bool {
	return slices.ContainsFunc(u.Documents().Documents, func(document *yamltext.Document) bool {
		return bytes.Contains(document.Body(), []byte(id.kind.Kind)) && bytes.Contains(document.Body(), []byte(id.name))
	})
}

// isLikelyIn rules out what a chart seldom makes: objects in another namespace than its own, and Flux's objects.
func isLikelyIn(u *unit.Unit, id identity) bool {
	if u.Namespace == "" {
		return true
	}
	namespace := cmp.Or(id.namespace, u.Namespace)
	if id.kind == namespaceKind {
		namespace = id.name
	}
	return namespace == u.Namespace && !strings.HasSuffix(id.kind.Group, ".toolkit.fluxcd.io")
}

// maxNames is how many objects a message names.
const maxNames = 5

// whyMayMove says that some departures are not claimed, since a unit may have gained their objects.
func whyMayMove(before *earlierUnit, to *unit.Unit, departures []departure) stage.Outcome {
	var risky, others []string
	for _, d := range departures {
		if dataAtRisk(d.Entry) != "" {
			risky = append(risky, d.resource.String()+" with its data")
		} else {
			others = append(others, d.resource.String())
		}
	}
	names := slices.Concat(risky, others)
	if len(names) > maxNames {
		names = append(names[:maxNames], fmt.Sprintf("and %d more", len(names)-maxNames))
	}
	const message = "what leaves %q may move into %q, which could not be built in full, and is otherwise deleted: %s"
	return stage.Outcome{Findings: []finding.Finding{finding.New(finding.Unchecked, message, before.Name, to.Name, strings.Join(names, ", "))}}
}
