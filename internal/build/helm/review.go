package helm

import (
	"slices"
	"strings"
	"sync"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/helm/charts"
	"github.com/slipway-krm/slipway/internal/build/helm/reads"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
)

// review implements unit.Reader. It has the checks of a finished rendering that only linting needs.
type review struct {
	*rendering
	// readable returns the analysis of what the release can read, or nil if there is none.
	readable func() *reads.Analysis
	// layers returns the given values, even for a release that is not rendered.
	layers func() []*valuesTree
	// settingsByKey is cheap. settingsByValue needs their locations, so it is worked out one key at a time.
	settingsByKey   func() map[string][]*setting
	settingsByValue lazy.Map[string, map[unit.Value][]*setting]
	// deploys reports whether the release may write objects that hand values to other charts.
	deploys func() bool
}

func newReview(of *rendering, given func() []*valuesTree) unit.Review {
	r := &review{rendering: of, layers: sync.OnceValue(given)}
	r.readable = sync.OnceValue(func() *reads.Analysis {
		if r.allCharts == nil {
			return nil
		}
		analysis, _ := r.analysis() // it fails only when the run is cancelled
		return analysis
	})
	r.settingsByKey = sync.OnceValue(func() map[string][]*setting { return r.listByKey(r.layers()) })
	r.deploys = sync.OnceValue(func() bool { return r.printed != nil && load.MayDeploy(r.printed.Text) })
	return unit.Review{Findings: r.Findings, Reader: r, Changing: r.Changing, Define: r.define}
}

// NotRendered returns the build of a release whose chart is not available.
// Such a release may read any of the values that it shares with others, so none of those counts as unread.
func NotRendered(input *load.Input, values func() []Layer) unit.Built {
	given := func() []*valuesTree {
		r := &rendering{Release: Release{Values: values()}, input: input}
		_ = r.mergeLayers() // a release that is rendered reports a bad layer
		return r.given
	}
	return unit.Built{Reviews: []unit.Review{newReview(&rendering{input: input}, given)}}
}

// Findings returns the findings that do not depend on other releases.
func (r *review) Findings() []finding.Finding {
	if r.readable() == nil || len(r.members) == 0 {
		return nil
	}
	return slices.Concat(r.checkTypes(), r.checkForbidden(), r.checkForeign(), r.checkUnsorted(), r.checkSteps())
}

// checkSteps reports that the analysis gave up. The rule is not Unchecked, since all the chart's objects are checked.
func (r *review) checkSteps() []finding.Finding {
	if !r.readable().OutOfSteps || !r.members[0].isOwn() {
		return nil
	}
	f := finding.New(finding.HelmUnreadValue, "the chart's templates are too intricate to tell which values they read")
	f = f.WithHelp("only near misses are found among its values")
	return []finding.Finding{f.In(r.members[0].Files[charts.MetadataName].LocationOf())}
}

// Reads implements unit.Reader.
func (r *review) Reads(value unit.Value) bool {
	if r.settingsByKey()[value.Key] == nil {
		return false
	}
	written := value
	written.InObject = false
	return slices.ContainsFunc(r.settingsByValue.Get(value.Key, r.listByValue)[written], func(s *setting) bool {
		if r.readable() == nil {
			return true
		}
		// Passing a value on to another chart, which does not read it, is not a use of it.
		if value.InObject && r.deploys() && !r.isNamed(s.path) && !r.isExempt(s.path) {
			return false
		}
		return r.mayHaveEffect(s) && r.hiddenNearMiss(s) == ""
	})
}

// listByKey indexes the given values and the defaults of the user's own charts by their last keys.
func (r *review) listByKey(given []*valuesTree) map[string][]*setting {
	trees := slices.Clone(given)
	for _, m := range r.members {
		if m.isOwn() {
			trees = append(trees, r.defaultsOf(m)...)
		}
	}
	settings := map[string][]*setting{}
	for _, tree := range trees {
		for _, s := range tree.settings() {
			if !s.isItem() {
				settings[s.key()] = append(settings[s.key()], s)
			}
		}
	}
	return settings
}

// listByValue indexes the settings with a key by where they are written.
func (r *review) listByValue(key string) map[unit.Value][]*setting {
	settings := map[unit.Value][]*setting{}
	for _, s := range r.settingsByKey()[key] {
		value := r.valueOf(s)
		value.InObject = false
		settings[value] = append(settings[value], s)
	}
	return settings
}

// valueOf identifies a setting by where it is written.
func (r *review) valueOf(s *setting) unit.Value {
	value := unit.Value{Key: s.key(), InObject: !s.tree.inValuesFile}
	if s.tree.locate == nil {
		value.Origin = strings.Join(s.path, ".")
		return value
	}
	location := s.tree.locate(s.steps()).OfKey()
	value.File = r.input.Files.RealPath(location.File)
	value.Origin = location.ProxyFor
	value.Line, value.Column = location.Span.Line, location.Span.Column
	return value
}

// anyHas reports whether one of some values has a use of some kind.
func anyHas(values []*reads.Value, kind reads.Kind) bool {
	return slices.ContainsFunc(values, func(v *reads.Value) bool { return v.Has(kind) })
}

// locationOfKey returns the location of a setting's key. Its line is hidden if the value may be a secret.
func (r *review) locationOfKey(s *setting) finding.Location {
	ofValue := r.locationOfSetting(s, r.locationOfChart(), r.mayBeSecret(s))
	location := ofValue.OfKey()
	if ofValue.Secrecy == finding.Secret {
		location.Secrecy = finding.Secret
	}
	return location
}
