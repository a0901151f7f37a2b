package fn

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/stage"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// lintGroup is a group of documents to which kustomizations give the same lint settings.
type lintGroup struct {
	linter    *functionLinter
	documents map[*yamltext.Document]bool
	// location is where one configuration with those settings is written.
	location finding.Location
}

// judge runs the lint stage: once with the run's settings, and once for each group that has settings of its own.
func (in *input) judge(ctx context.Context, linter *runLinter, job stage.Job) (total stage.Judgement, err error) {
	groups, isGrouped, err := in.lintGroups(linter)
	if err != nil {
		return total, err
	}
	rest := job
	if len(groups) > 0 {
		rest.Only = func(document *yamltext.Document) bool { return !isGrouped[document] }
	}
	if total, err = linter.Stage().Judge(ctx, rest); err != nil {
		return total, err
	}
	for _, g := range groups {
		judgement, err := g.judge(ctx, job)
		if err != nil {
			return total, err
		}
		total.Add(judgement)
	}
	if job.Plan {
		stage.GroupByUnit(total.Outcomes, job.Units())
	}
	ofCalls, err := in.judgeCalls(ctx, linter)
	total.Outcomes = append(total.Outcomes, ofCalls...)
	return total, err
}

// lintGroups groups the documents that have lint settings of their own. It also returns the set of all those documents.
func (in *input) lintGroups(linter *runLinter) (groups []*lintGroup, isGrouped map[*yamltext.Document]bool, _ error) {
	isGrouped = map[*yamltext.Document]bool{}
	byLinter := map[*functionLinter]*lintGroup{}
	for _, u := range in.units {
		for _, s := range scopesOf(u) {
			configs := in.withLintSettings(s.functions)
			if len(configs) == 0 {
				continue
			}
			own, err := linter.with(in.listed, configs...)
			if err != nil {
				return nil, nil, err
			}
			if byLinter[own] == nil {
				byLinter[own] = &lintGroup{
					linter:    own,
					documents: map[*yamltext.Document]bool{},
					location:  s.functions[len(s.functions)-1].Location,
				}
				groups = append(groups, byLinter[own])
			}
			for _, document := range s.documents {
				byLinter[own].documents[document] = true
				isGrouped[document] = true
			}
		}
	}
	return groups, isGrouped, nil
}

// scope is some documents of a unit, and the functions whose settings apply to them.
type scope struct {
	functions []unit.Function
	documents []*yamltext.Document
}

func scopesOf(u *unit.Unit) (scopes []*scope) {
	if len(u.Functions) == 0 {
		return nil
	}
	byKey := map[string]*scope{}
	for _, document := range u.Documents().Documents {
		objects := sync.OnceValue(func() []*manifest.Object { return manifest.Parse(document).Objects })
		var functions []unit.Function
		var key string
		for i, f := range u.Functions {
			isInScope := func(o *manifest.Object) bool { return f.Scope[*o.Resource()] }
			if f.Scope == nil || slices.ContainsFunc(objects(), isInScope) {
				functions = append(functions, f)
				key += fmt.Sprint(i, " ")
			}
		}
		if byKey[key] == nil {
			byKey[key] = &scope{functions: functions}
			scopes = append(scopes, byKey[key])
		}
		byKey[key].documents = append(byKey[key].documents, document)
	}
	return scopes
}

func (g *lintGroup) judge(ctx context.Context, job stage.Job) (stage.Judgement, error) {
	job.Only = func(document *yamltext.Document) bool { return g.documents[document] }
	job.IsPart = true
	job.Done = nil
	job.Existing = slices.Concat(job.Existing, g.linter.existing)
	if len(job.Previous) == 0 {
		job.Previous = g.linter.previous
	}
	judgement, err := g.linter.Stage().Judge(ctx, job)
	policy := g.linter.Stage().Policy()
	for i, outcome := range judgement.Outcomes {
		judgement.Outcomes[i].Policy = &policy
		if len(outcome.Findings) == 1 && outcome.Findings[0].Location().File == "" { // it is about a setting
			judgement.Outcomes[i].Findings = []finding.Finding{outcome.Findings[0].In(g.location)}
		}
	}
	return judgement, err
}
