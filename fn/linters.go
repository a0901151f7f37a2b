package fn

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/stage"
	"github.com/slipway-krm/slipway/lint"
)

// linters has the run's linter, and others for the units whose kustomizations list lint settings of their own.
type linters struct {
	*lint.Linter
	config *Config
	// others are by their settings, as text.
	others lazy.Results[string, *lint.Linter]
	// hasReadSchemas says that some of them know files which no snapshot has.
	hasReadSchemas atomic.Bool
}

func newLinter(config *Config) (_ *linters, err error) {
	l := &linters{config: config}
	l.Linter, err = l.create(config.Lint)
	return l, err
}

func (l *linters) create(settings lint.Config) (*lint.Linter, error) {
	if len(settings.Schemas) > 0 {
		l.hasReadSchemas.Store(true)
	}
	settings.Existing, settings.Previous = nil, nil // the load stage reads those
	return lint.New(settings)
}

// unitGroup is some units with the same settings of their own.
type unitGroup struct {
	linter             *lint.Linter
	units              map[*unit.Unit]bool
	existing, previous []*unit.Unit
}

// groupFor makes a group that has no units yet. It lays the configurations over some settings, and the flags over those.
func (l *linters) groupFor(settings lint.Config, configs ...*listedConfig) (_ *unitGroup, key string, err error) {
	g := &unitGroup{units: map[*unit.Unit]bool{}}
	for _, c := range configs {
		settings = settings.With(c.config.Lint)
		g.existing = append(g.existing, c.existing...)
		g.previous = append(g.previous, c.previous...)
	}
	key = fmt.Sprintf("%#v", settings)
	g.linter, err = l.others.Get(key, func(string) (*lint.Linter, error) {
		if l.config.Flags != nil {
			l.config.Flags(&settings)
		}
		return l.create(settings)
	})
	return g, key, err
}

// groupsOf groups the units that have settings of their own.
func (l *linters) groupsOf(in *input) (groups []*unitGroup, _ error) {
	byKey := map[string]*unitGroup{}
	for _, u := range in.units {
		configs := slices.DeleteFunc(in.listedBy(u), func(c *listedConfig) bool { return !c.hasLintSettings() })
		if len(configs) == 0 {
			continue
		}
		g, key, err := l.groupFor(l.config.Lint, configs...)
		if err != nil {
			return nil, err
		}
		if byKey[key] == nil {
			byKey[key], groups = g, append(groups, g)
		}
		byKey[key].units[u] = true
	}
	return groups, nil
}

// judge runs the lint stage, with each unit's own settings.
func (in *input) judge(ctx context.Context, linter *linters, job stage.Job) (stage.Judgement, error) {
	groups, err := linter.groupsOf(in)
	if err != nil {
		return stage.Judgement{}, err
	}
	own := job
	if groups != nil {
		own.Only = func(u *unit.Unit) bool {
			return !slices.ContainsFunc(groups, func(g *unitGroup) bool { return g.units[u] })
		}
	}
	total, err := linter.Stage().Judge(ctx, own)
	if err != nil {
		return total, err
	}
	for _, g := range groups {
		judgement, err := g.linter.Stage().Judge(ctx, g.partOf(job))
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

func (g *unitGroup) partOf(job stage.Job) stage.Job {
	job.Only = func(u *unit.Unit) bool { return g.units[u] }
	job.IsPart = true
	job.Done = nil
	job.Existing = slices.Concat(job.Existing, g.existing)
	if len(job.Previous) == 0 {
		job.Previous = g.previous
	}
	return job
}

// policies has a policy for each of the units with settings of their own.
func (l *linters) policies(in *input) map[*unit.Unit]*stage.Policy {
	groups, _ := l.groupsOf(in) // each setting has been checked, by the run or by its build
	policies := map[*unit.Unit]*stage.Policy{}
	for _, g := range groups {
		for u := range g.units {
			policies[u] = new(g.linter.Stage().Policy())
		}
	}
	return policies
}
