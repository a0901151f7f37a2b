package explore

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/helm/templates"
)

// trial is a variant that has been tried.
type trial struct {
	Variant
	Outcome
	// files is set if the variant shared a rendering with others. The trace is then valid only for these files.
	files []*templates.File
}

// hasTraceOf reports whether the trace shows what this variant alone does in a file.
func (t *trial) hasTraceOf(f *templates.File) bool {
	return t.files == nil || slices.Contains(t.files, f)
}

// finished reports whether the templates ran to their end.
func (t *trial) finished() bool {
	return t.Failure == nil && len(t.Violations) == 0 && t.Trace.Steps > 0
}

// isAsGoodAs reports whether a trial has finished, with no more faults than another.
func (t *trial) isAsGoodAs(other *trial) bool {
	return t.finished() && len(t.Faults) <= len(other.Faults)
}

func last(tried []*trial) *trial { return tried[len(tried)-1] }

func (t *trial) hasOutputOf(other *trial) bool { return t.Trace.Digest == other.Trace.Digest }

// obstacle is the same for two trials that stopped for the same reason.
func (t *trial) obstacle() string {
	if t.Failure != nil {
		return fmt.Sprintf("%p %d %s", t.Failure.File, t.Failure.Offset, t.Failure.Message)
	}
	return fmt.Sprint(t.Violations)
}

// trials tries each variant once, and counts the work. It is safe for concurrent use.
type trials struct {
	ctx         context.Context
	tryUncached Try
	defaults    map[string]any
	// overhead is the steps of a trial that its trace does not show, most of which go to copying the values.
	overhead     int
	done         lazy.Map[string, *trial]
	tried, steps atomic.Int64
}

// These express the other work of a trial in template steps.
const (
	stepsPerTrial = 1000
	stepsPerValue = 4
	bytesPerStep  = 4
)

func newTrials(ctx context.Context, try Try, defaults map[string]any) *trials {
	overhead := stepsPerTrial + stepsPerValue*sizeOf(defaults)
	return &trials{ctx: ctx, tryUncached: try, defaults: defaults, overhead: overhead}
}

func (ts *trials) try(v Variant) *trial {
	return ts.done.Get(v.key(), func(string) *trial {
		t := &trial{Variant: v}
		if ts.ctx.Err() == nil {
			t.Outcome = ts.tryUncached(v)
		}
		ts.tried.Add(1)
		ts.steps.Add(int64(ts.overhead + t.Trace.Steps + t.Trace.Bytes/bytesPerStep))
		return t
	})
}

// isWithin reports whether fewer than some steps have been used.
// It must not be called while trials are running, or its answer would depend on their timing.
func (ts *trials) isWithin(steps int64) bool { return ts.steps.Load() < steps && ts.ctx.Err() == nil }

// valuesOf returns the values that the templates get under a variant. Most of them are shared with the defaults.
func (ts *trials) valuesOf(v Variant) map[string]any {
	return loader.MergeMaps(ts.defaults, v.Values())
}
