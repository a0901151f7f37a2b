package engine

import (
	"context"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/parallel"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/secret"
	"github.com/slipway-krm/slipway/internal/stage"
	"github.com/slipway-krm/slipway/lint/internal/check"
)

// clusterRun is the judgement of one cluster.
type clusterRun struct {
	*run
	scope    *check.Scope
	checkers []check.Checker
}

// judgeCluster returns early, with nothing, if the context is cancelled.
func (r *run) judgeCluster(ctx context.Context, cluster *unit.Cluster) stage.Judgement {
	if ctx.Err() != nil {
		return stage.Judgement{}
	}
	catalog := r.catalog
	if crds := cluster.Documents.CRDs(); len(crds) > 0 && len(r.job.Clusters) > 1 {
		catalog = catalog.Clone()
		catalog.AddCRDs(crds...) // its own version of a CRD wins
	}
	c := &clusterRun{run: r, scope: r.newScope(catalog, cluster.Documents)}
	for _, family := range r.Families {
		if family.Start != nil && !r.Settling.Unlinted {
			c.checkers = append(c.checkers, family.Start(c.scope))
		}
	}
	for _, object := range r.existing.Objects() {
		introduce(c.scope.NewSubject(object, check.Handle{}), c.checkers)
	}
	documents := make([]stage.Judgement, len(cluster.Documents.Documents))
	parallel.Each(len(documents), func(i int) {
		if ctx.Err() != nil {
			return
		}
		documents[i] = c.judgeDocument(i)
		if r.job.Done != nil {
			r.job.Done()
		}
	})
	if ctx.Err() != nil {
		return stage.Judgement{}
	}
	total := merge(documents)
	for _, checker := range c.checkers {
		if checker.Finish != nil {
			total.Outcomes = append(total.Outcomes, stage.Each(checker.Finish()...)...)
		}
	}
	return total
}

func (c *clusterRun) judgeDocument(i int) stage.Judgement {
	parsed := c.scope.Input.Parse(i)
	parts := make([]stage.Judgement, len(parsed.Objects)+1)
	if len(parsed.Findings) > 0 {
		owner, unreadable := c.owners[parsed.Document.Source], len(parsed.Unreadable()) > 0
		if unreadable {
			c.pairs.MarkIncomplete(owner)
		}
		parts[0].Outcomes = []stage.Outcome{{Unit: owner, Findings: parsed.Findings, CutShort: unreadable}}
	}
	parallel.Each(len(parsed.Objects), func(j int) {
		parts[j+1] = c.judgeObject(c.scope.NewSubject(parsed.Objects[j], check.Handle{Document: int32(i), Item: int32(j)}))
	})
	return merge(parts)
}

// introduce shows checkers an object that counts as present but is not theirs to judge.
func introduce(s *check.Subject, checkers []check.Checker) {
	for _, checker := range checkers {
		if checker.Record != nil {
			checker.Record(s)
		}
	}
}

func (c *clusterRun) judgeObject(s *check.Subject) (judged stage.Judgement) {
	switch {
	case !s.Unit.Sends(s.Object):
		return judged
	case c.skip.Has(s.GroupVersionKind):
		introduce(s, c.checkers)
		judged.Skipped = 1
		return judged
	}
	judged.Objects = 1
	if c.Settling.Unlinted {
		judged.Outcomes = []stage.Outcome{{Unchecked: true}}
		return judged
	}
	s.SetPrevious(c.pairs.PreviousOf(s))
	for i, checker := range c.checkers {
		if s.Unserved {
			introduce(s, c.checkers[i:])
			break
		}
		if checker.Check != nil {
			checker.Check(s)
		}
	}
	hidePreviousSecrets(s)
	judged.UnjudgedValues = s.CountOpaque(s.Node) + s.UnjudgedValues
	if s.Type.Project() != "" {
		judged.StructureOnly = 1
	}
	outcome := stage.Outcome{Unit: s.Unit, Findings: s.Findings, CutShort: s.Unserved || len(s.Notices) > 0, Notices: s.Notices}
	outcome.Unchecked = s.Type == nil && !s.Unserved
	if c.job.Plan {
		outcome.Change = c.pairs.ChangeOf(s)
	}
	if len(outcome.Findings) > 0 || outcome.CutShort || outcome.Change != nil {
		judged.Outcomes = []stage.Outcome{outcome}
	}
	return judged
}

// hidePreviousSecrets masks what an update's findings quote of a damaged earlier Secret, which the settle stage never sees.
func hidePreviousSecrets(s *check.Subject) {
	if s.Previous == nil || len(s.Findings) == 0 {
		return
	}
	_, keys := secret.Within(s.Previous.Node)
	for _, key := range keys {
		for i, f := range s.Findings {
			s.Findings[i] = f.WithMessage(strings.ReplaceAll(f.Message(), key, secret.Masked)).WithField(strings.ReplaceAll(f.Field(), key, secret.Masked))
		}
	}
}
