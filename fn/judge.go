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

// part is the documents that have the same lint settings of their own.
type part struct {
	linter    *listedLinter
	documents map[*yamltext.Document]bool
	// location is that of a configuration with those settings.
	location finding.Location
}

// judge runs the lint stage: once for the run's settings, and once for each part.
func (in *input) judge(ctx context.Context, linter *runLinter, job stage.Job) (total stage.Judgement, err error) {
	parts, isInPart, err := in.parts(linter)
	if err != nil {
		return total, err
	}
	rest := job
	if len(parts) > 0 {
		rest.Only = func(document *yamltext.Document) bool { return !isInPart[document] }
	}
	if total, err = linter.Stage().Judge(ctx, rest); err != nil {
		return total, err
	}
	for _, p := range parts {
		judgement, err := p.judge(ctx, job)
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

func (in *input) parts(linter *runLinter) (parts []*part, isInPart map[*yamltext.Document]bool, _ error) {
	isInPart = map[*yamltext.Document]bool{}
	byLinter := map[*listedLinter]*part{}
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
				byLinter[own] = &part{own, map[*yamltext.Document]bool{}, s.functions[len(s.functions)-1].Location}
				parts = append(parts, byLinter[own])
			}
			for _, document := range s.documents {
				byLinter[own].documents[document] = true
				isInPart[document] = true
			}
		}
	}
	return parts, isInPart, nil
}

// scope is some documents of a unit, and the functions whose settings hold for them.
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

func (p *part) judge(ctx context.Context, job stage.Job) (stage.Judgement, error) {
	job.Only = func(document *yamltext.Document) bool { return p.documents[document] }
	job.IsPart = true
	job.Done = nil
	job.Existing = slices.Concat(job.Existing, p.linter.existing)
	if len(job.Previous) == 0 {
		job.Previous = p.linter.previous
	}
	judgement, err := p.linter.Stage().Judge(ctx, job)
	policy := p.linter.Stage().Policy()
	for i, outcome := range judgement.Outcomes {
		judgement.Outcomes[i].Policy = &policy
		if len(outcome.Findings) == 1 && outcome.Findings[0].Location().File == "" { // it is about a setting
			judgement.Outcomes[i].Findings = []finding.Finding{outcome.Findings[0].In(p.location)}
		}
	}
	return judgement, err
}
