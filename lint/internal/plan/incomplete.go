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

// IncompleteWarnings returns a warning for each previous unit that could not be read or built in full.
func (p *Pairs) IncompleteWarnings() (outcomes []stage.Outcome) {
	for _, before := range p.previous {
		later := p.later[before.Unit]
		if len(before.failures) == 0 || len(later) == 1 && later[0].Missing == unit.TheBuild {
			continue
		}
		message := "the previous state of %q could not be read or built in full, " +
			"so some objects were not compared with it"
		if later == nil && (before.Deployer == nil || p.whyUninstalled(before.Unit) != "") {
			message = "%q is gone, and its previous state could not be read or built in full, " +
				"so objects may be deleted unseen"
		}
		warning := finding.New(finding.Unchecked, message, before.Name).WithHelp(p.causeOf(before.failures))
		outcomes = append(outcomes, stage.Outcome{Unit: before.Unit, Findings: []finding.Finding{warning}})
	}
	return outcomes
}

// causeOf explains why a previous unit is incomplete. Its findings have not been masked by the settle stage,
// so it repeats only a finding that names a missing chart, repository or the like. Any other could quote a secret.
func (p *Pairs) causeOf(failures []finding.Finding) string {
	for _, failure := range failures {
		help := failure.Help()
		switch failure.MissingInput().Remedy {
		case nil, finding.GiveValues: // the latter quotes a template's own message
			continue
		case finding.Pull:
			help = "run slipway pull with the same paths and the same --base or --previous"
		}
		return secret.Masker{p.secrets.All()}.Mask(strings.TrimSuffix(failure.Message()+"; "+help, "; "))
	}
	cause := "it has a finding of " + failures[0].Rule().Name
	if at := failures[0].NodeLocation(); at.File != "" {
		cause += fmt.Sprintf(" at %s:%d", at.File, max(1, at.Span.Line))
	}
	return cause + "; lint the previous state to see it"
}

// warnOfWithheld warns that some deletions are left out of the plan, unless a failed build says so already.
func (p *Pairs) warnOfWithheld(before *previousUnit, count int) []stage.Outcome {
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

// mayMoveTo returns an incomplete unit that may have gained a previous unit's object, or its deployer, or else nil.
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

// mayHaveGained reports whether an incomplete unit may have gained an object. That is false if the unit is unchanged,
// since otherwise each chart that is not pulled would hide all deletions.
func (p *Pairs) mayHaveGained(u *unit.Unit, id identity) bool {
	var before *unit.Unit
	if earlier := p.earlier[u]; earlier != nil {
		before = earlier[0].Unit
	}
	if mayDefine(u, id) && (before == nil || !mayDefine(before, id)) {
		return true
	}
	isUnreadable := len(u.Sources) == 0 || len(u.RemoteItems) > 0
	isChanged := before == nil ||
		before.Missing < u.Missing ||
		!slices.Equal(before.RemoteItems, u.RemoteItems) ||
		!haveEqualDeployers(before, u)
	return isUnreadable && isChanged && isLikelyIn(u, id)
}

// mayDefine reports whether a unit's text mentions an object's kind and name. The text need not be valid YAML.
func mayDefine(u *unit.Unit, id identity) bool {
	return slices.ContainsFunc(u.Documents().Documents, func(document *yamltext.Document) bool {
		return bytes.Contains(document.Body(), []byte(id.kind.Kind)) && bytes.Contains(document.Body(), []byte(id.name))
	})
}

// isLikelyIn rules out what a chart seldom creates: objects outside its own namespace, and Flux's objects.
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

// warnOfPossibleMove warns that some removals are left out of the plan, since a unit may have gained their objects.
func warnOfPossibleMove(before *previousUnit, to *unit.Unit, removals []removal) stage.Outcome {
	var risky, others []string
	for _, r := range removals {
		if dataAtRisk(r.Entry) != "" {
			risky = append(risky, r.resource.String()+" with its data")
		} else {
			others = append(others, r.resource.String())
		}
	}
	names := slices.Concat(risky, others)
	if len(names) > maxNames {
		names = append(names[:maxNames], fmt.Sprintf("and %d more", len(names)-maxNames))
	}
	const message = "what leaves %q may move into %q, which could not be built in full, and is otherwise deleted: %s"
	warning := finding.New(finding.Unchecked, message, before.Name, to.Name, strings.Join(names, ", "))
	return stage.Outcome{Findings: []finding.Finding{warning}}
}
