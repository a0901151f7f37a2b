package render

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/host"
	"github.com/slipway-krm/slipway/internal/kube/image"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/openapi"
)

type imageRule struct {
	Image
	index  int
	target *target
	// from is the full name that the rule matches, or "" for any.
	from    string
	matched atomic.Bool
}

func (r *imageRule) applyTo(reference image.Reference) image.Reference {
	return reference.With(image.Reference{Name: r.NewName, Tag: r.NewTag, Digest: r.Digest})
}

func markAsUsed(rules ...*imageRule) {
	for _, rule := range rules {
		rule.matched.Store(true)
	}
}

// pullPolicyOf is that of the last rule in the configuration that has one.
func pullPolicyOf(rules []*imageRule) (pullPolicy string) {
	last := -1
	for _, rule := range rules {
		if rule.PullPolicy != "" && rule.index > last {
			last, pullPolicy = rule.index, rule.PullPolicy
		}
	}
	return pullPolicy
}

// imageRules are indexed by all that they match literally, so that an image meets only those that may concern it.
type imageRules struct {
	all    []*imageRule
	groups map[ruleAddress]*ruleGroup
}

// ruleAddress has the names of the object and the container that a rule is for. An empty name stands for any.
type ruleAddress struct{ object, container string }

// ruleGroup has the rules of one address in their order, by the full name that they match and by what they make of it.
type ruleGroup struct {
	byName   map[string][]*imageRule
	byResult map[image.Reference][]*imageRule
}

func newImageRules(config *Config, catalog *openapi.Catalog) (_ *imageRules, err error) {
	rules := &imageRules{groups: map[ruleAddress]*ruleGroup{}}
	for i, given := range config.Images {
		rule := &imageRule{Image: given, index: i, from: image.Normalize(given.Name)}
		if given.Target != nil {
			if rule.target, err = newTarget(*given.Target, config, catalog); err != nil {
				return nil, fmt.Errorf("images[%d]: %w", i, err)
			}
		}
		group := rules.groups[rule.address()]
		if group == nil {
			group = &ruleGroup{byName: map[string][]*imageRule{}, byResult: map[image.Reference][]*imageRule{}}
			rules.groups[rule.address()] = group
		}
		group.byName[rule.from] = append(group.byName[rule.from], rule)
		rules.all = append(rules.all, rule)
	}
	return rules, nil
}

func (r *imageRule) address() ruleAddress {
	address := ruleAddress{container: r.Container}
	if r.Target != nil && regexp.QuoteMeta(r.Target.Name) == r.Target.Name {
		address.object = r.Target.Name
	}
	return address
}

// indexResults works out what becomes of each rule's name under that rule and those that hold everywhere.
func (r *imageRules) indexResults(settle func(image.Reference, ruleScope) image.Reference) {
	for _, rule := range r.all {
		scope := r.inScope(nil, "")
		scope.groups = append(scope.groups, &ruleGroup{byName: map[string][]*imageRule{rule.from: {rule}}})
		scope.granted = rule
		result := settle(image.Reference{Name: rule.Name}, scope)
		result.Name = image.Normalize(result.Name)
		group := r.groups[rule.address()]
		group.byResult[result] = append(group.byResult[result], rule)
	}
}

// ruleScope is the rules for one container of one object.
type ruleScope struct {
	groups []*ruleGroup
	// object is nil where there is none. Then no rule with a target holds, except granted.
	object  *manifest.Object
	granted *imageRule
}

func (r *imageRules) inScope(object *manifest.Object, container string) ruleScope {
	scope := ruleScope{object: object}
	if len(r.all) == 0 {
		return scope
	}
	var name, originalName string
	if object != nil {
		name, originalName = object.Name(), original(object, host.PreviousNamesAnnotation)
	}
	for _, objectName := range slices.Compact([]string{name, originalName, ""}) {
		for _, containerName := range slices.Compact([]string{container, ""}) {
			if group := r.groups[ruleAddress{objectName, containerName}]; group != nil {
				scope.groups = append(scope.groups, group)
			}
		}
	}
	return scope
}

func (s ruleScope) holds(rule *imageRule) bool {
	return rule.target == nil || rule == s.granted || s.object != nil && rule.target.selects(s.object)
}

// next is the first rule after another, or after nil, that matches a full name. It is nil if there is none.
func (s ruleScope) next(after *imageRule, fullName string) (next *imageRule) {
	first := 0
	if after != nil {
		first = after.index + 1
	}
	for _, group := range s.groups {
		for _, rules := range [][]*imageRule{group.byName[fullName], group.byName[""]} {
			start, _ := slices.BinarySearchFunc(rules, first, func(rule *imageRule, index int) int { return rule.index - index })
			i := slices.IndexFunc(rules[start:], s.holds)
			if i >= 0 && (next == nil || rules[start+i].index < next.index) {
				next = rules[start+i]
			}
		}
	}
	return next
}

// eachWithResult visits the rules that make this image, or its name whatever the version.
func (s ruleScope) eachWithResult(full image.Reference, visit func(*imageRule)) {
	for _, group := range s.groups {
		for _, rules := range [][]*imageRule{group.byResult[full], group.byResult[image.Reference{Name: full.Name}]} {
			for _, rule := range rules {
				if s.holds(rule) {
					visit(rule)
				}
			}
		}
	}
}

// maxSuggestions bounds the work on near names, each of which is a search through all names.
const maxSuggestions = 20

func (m *imager) unmatched() (findings []finding.Finding) {
	for _, rule := range m.rules.all {
		if rule.matched.Load() {
			continue
		}
		var help string
		if len(findings) < maxSuggestions {
			help = m.suggestionFor(rule)
		}
		findings = append(findings, unmatched(finding.UnmatchedSetting, "images", rule.index, "the image rule for "+rule.subject()+" matches nothing", help))
	}
	return findings
}

func (m *imager) suggestionFor(rule *imageRule) string {
	var seen []string
	for name, full := range m.fullNames.Range {
		if rule.Name == "" || full == rule.from {
			return "" // the name is not what fails to match
		}
		if name != "" {
			seen = append(seen, name.(string))
		}
	}
	slices.Sort(seen)
	if i := slices.IndexFunc(seen, func(name string) bool { return path.Base(name) == path.Base(rule.Name) }); i >= 0 {
		return suggest.Question(seen[i])
	}
	return suggest.DidYouMean(rule.Name, seen)
}

func (r *imageRule) subject() string {
	var parts []string
	if r.Name != "" {
		parts = append(parts, fmt.Sprintf("%q", r.Name))
	}
	if r.Container != "" {
		parts = append(parts, fmt.Sprintf("container %q", r.Container))
	}
	if r.target != nil {
		parts = append(parts, r.target.String())
	}
	return strings.Join(parts, " in ")
}
