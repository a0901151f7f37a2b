package helm

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/helm/charts"
	"github.com/slipway-krm/slipway/internal/build/helm/reads"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/kube/finding"
)

// forbiddenRead is a use of a value that the chart's own schema does not let anyone set.
type forbiddenRead struct {
	use reads.Use
	// path starts at the chart's own values.
	path []string
}

// checkForbidden reports the values that the user's templates read, and that the chart's schema forbids.
func (r *review) checkForbidden() (findings []finding.Finding) {
	type key struct {
		analysis *reads.Analysis
		keys     string
	}
	for _, m := range r.members {
		if !m.isOwn() || m.IsLibrary() || m.Files[charts.SchemaName] == nil {
			continue
		}
		found, _ := load.Once(r.input, key{r.readable(), reads.PathKey(m.keys)}, func() ([]forbiddenRead, error) {
			return r.forbiddenIn(m), nil
		})
		for _, read := range found {
			const message = "the template reads the value %s, which " + charts.SchemaName + " forbids"
			f := finding.New(finding.HelmValueType, message, strings.Join(read.path, "."))
			location := r.locationInTemplate(read.use.Node.File, read.use.Node.Offset(), false)
			findings = append(findings, f.WithHelp("add it to the schema, or nobody can give it").In(location))
		}
	}
	return findings
}

// forbiddenIn returns a member's topmost forbidden values, each with its first use.
func (r *review) forbiddenIn(m *member) (found []forbiddenRead) {
	schema, _ := m.Schema() // the rendering has reported a bad one
	values := r.readable().Values.At(m.keys)
	if schema == nil || len(values) == 0 {
		return nil
	}
	isForbidden := func(v *reads.Value) bool {
		own := m.ownPath(v.Path)
		return len(own) > 0 && schema.Forbids(own)
	}
	var visit func(v *reads.Value)
	visit = func(v *reads.Value) {
		if isForbidden(v) {
			if use, isOffered := r.intendedUse(m, v, isForbidden); isOffered {
				found = append(found, forbiddenRead{use, m.ownPath(v.Path)})
			}
			return
		}
		for _, key := range slices.Sorted(maps.Keys(v.Keys)) {
			visit(v.Keys[key])
		}
		if v.Any != nil {
			visit(v.Any)
		}
	}
	visit(values[0])
	return found
}

// intendedUse returns the first use of a value in the chart's own templates, if users are meant to set that value.
// They are not if it is deprecated, if the templates set it themselves, or if they also read an allowed alternative.
func (r *review) intendedUse(m *member, v *reads.Value, isForbidden func(*reads.Value) bool) (_ reads.Use, found bool) {
	var uses []reads.Use
	for _, below := range v.All() {
		uses = append(uses, below.Uses...)
	}
	if slices.ContainsFunc(uses, isDeprecationCheck) || m.sets(v.Path[len(v.Path)-1]) {
		return reads.Use{}, false
	}
	// A helper that serves several parts of the values, or a fallback to another key, is useful without this value.
	hasAlternative := func(use reads.Use) bool {
		return slices.ContainsFunc(r.readable().UsesAt(use.Node), func(other reads.Use) bool {
			hasSameKey := slices.Equal(lastOf(other.Value.Path), lastOf(use.Value.Path))
			return (hasSameKey || isFallback(use) && isFallback(other)) && !isForbidden(other.Value)
		})
	}
	first := slices.IndexFunc(uses, func(use reads.Use) bool { return m.hasTemplate(use.Node.File) })
	if first < 0 || slices.ContainsFunc(uses, hasAlternative) {
		return reads.Use{}, false
	}
	return uses[first], true
}

func lastOf(path []string) []string { return path[max(0, len(path)-1):] }

func isFallback(use reads.Use) bool { return use.Function == "default" || use.Function == "coalesce" }

var deprecation = lazy.Regexp(`(?i)\bfail\b|deprecat|legacy|no longer|renamed|removed`)

// isDeprecationCheck reports whether a use only refuses a key or warns about it, judging by its line and the next.
func isDeprecationCheck(use reads.Use) bool {
	text := use.Node.File.Text
	lines := strings.SplitN(text[min(use.Node.Offset(), len(text)):], "\n", 3)
	return isNotes(use.Node.File.Path) || use.Via != nil && isNotes(use.Via.File.Path) ||
		deprecation().MatchString(strings.Join(lines[:min(2, len(lines))], "\n"))
}

// sets reports whether one of the chart's templates may put a key into a mapping itself.
func (m *member) sets(key string) bool {
	quoted := regexp.QuoteMeta(`"` + key + `"`)
	assignment, err := regexp.Compile(`\bset\s[^}]*` + quoted + `|(?i:merge)[^}]*\bdict\s[^}]*` + quoted)
	for _, file := range m.Templates {
		if err != nil || strings.Contains(file.Text, `"`+key+`"`) && assignment.MatchString(file.Text) {
			return true
		}
	}
	return false
}
