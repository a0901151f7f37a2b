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

// linters are that of a run, and those of the units whose kustomizations list lint settings of their own.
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

// share is some units with the same settings of their own.
type share struct {
	linter             *lint.Linter
	units              map[*unit.Unit]bool
	existing, previous []*unit.Unit
}

// shareFor has no units yet. Its settings are some given ones, then those of the configurations, then the flags.
func (l *linters) shareFor(settings lint.Config, configs ...*listed) (_ *share, key string, err error) {
	s := &share{units: map[*unit.Unit]bool{}}
	for _, c := range configs {
		settings = settings.With(c.config.Lint)
		s.existing = append(s.existing, c.existing...)
		s.previous = append(s.previous, c.previous...)
	}
	key = fmt.Sprintf("%#v", settings)
	s.linter, err = l.others.Get(key, func(string) (*lint.Linter, error) {
		if l.config.Flags != nil {
			l.config.Flags(&settings)
		}
		return l.create(settings)
	})
	return s, key, err
}

// sharesOf groups the units that have settings of their own.
func (l *linters) sharesOf(in *input) (shares []*share, _ error) {
	byKey := map[string]*share{}
	for _, u := range in.units {
		configs := slices.DeleteFunc(in.listedBy(u), func(c *listed) bool { return !c.hasLintSettings() })
		if len(configs) == 0 {
			continue
		}
		s, key, err := l.shareFor(l.config.Lint, configs...)
		if err != nil {
			return nil, err
		}
		if byKey[key] == nil {
			byKey[key], shares = s, append(shares, s)
		}
		byKey[key].units[u] = true
	}
	return shares, nil
}

// judge runs the lint stage, with each unit's own settings.
func (in *input) judge(ctx context.Context, linter *linters, job stage.Job) (stage.Judgement, error) {
	shares, err := linter.sharesOf(in)
	if err != nil {
		return stage.Judgement{}, err
	}
	own := job
	if shares != nil {
		own.Only = func(u *unit.Unit) bool {
			return !slices.ContainsFunc(shares, func(s *share) bool { return s.units[u] })
		}
	}
	total, err := linter.Stage().Judge(ctx, own)
	if err != nil {
		return total, err
	}
	for _, s := range shares {
		judgement, err := s.linter.Stage().Judge(ctx, s.partOf(job))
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

func (s *share) partOf(job stage.Job) stage.Job {
	job.Only = func(u *unit.Unit) bool { return s.units[u] }
	job.IsPart = true
	job.Done = nil
	job.Existing = slices.Concat(job.Existing, s.existing)
	if len(job.Previous) == 0 {
		job.Previous = s.previous
	}
	return job
}

// policies has those of the units with settings of their own.
func (l *linters) policies(in *input) map[*unit.Unit]*stage.Policy {
	shares, _ := l.sharesOf(in) // each setting has been checked, by the run or by its build
	policies := map[*unit.Unit]*stage.Policy{}
	for _, s := range shares {
		for u := range s.units {
			policies[u] = new(s.linter.Stage().Policy())
		}
	}
	return policies
}
