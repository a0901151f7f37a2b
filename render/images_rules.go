package render

import (
	"fmt"
	"regexp"
	"slices"
	"sync/atomic"

	"github.com/slipway-krm/slipway/internal/kube/host"
	"github.com/slipway-krm/slipway/internal/kube/image"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/openapi"
)

// imageRule is an entry of Config.Images during one run.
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

// pullPolicyOf returns the pull policy of some rules. If several have one, the last in the configuration wins.
func pullPolicyOf(rules []*imageRule) (pullPolicy string) {
	last := -1
	for _, rule := range rules {
		if rule.PullPolicy != "" && rule.index > last {
			last = rule.index
			pullPolicy = rule.PullPolicy
		}
	}
	return pullPolicy
}

// imageRules indexes the rules by the names that they match literally, so that an image is not compared with all.
type imageRules struct {
	all    []*imageRule
	groups map[ruleKey]*ruleGroup
}

// ruleKey is the names of the object and the container that a rule is for. An empty name matches any.
type ruleKey struct{ object, container string }

// ruleGroup holds the rules with one key in order, by the full name that they match and by the image they produce.
type ruleGroup struct {
	byName   map[string][]*imageRule
	byResult map[image.Reference][]*imageRule
}

func newImageRules(config *Config, catalog *openapi.Catalog) (_ *imageRules, err error) {
	rules := &imageRules{groups: map[ruleKey]*ruleGroup{}}
	for i, given := range config.Images {
		rule := &imageRule{Image: given, index: i, from: image.Normalize(given.Name)}
		if given.Target != nil {
			if rule.target, err = newTarget(*given.Target, config, catalog); err != nil {
				return nil, fmt.Errorf("images[%d]: %w", i, err)
			}
		}
		group := rules.groups[rule.key()]
		if group == nil {
			group = &ruleGroup{byName: map[string][]*imageRule{}, byResult: map[image.Reference][]*imageRule{}}
			rules.groups[rule.key()] = group
		}
		group.byName[rule.from] = append(group.byName[rule.from], rule)
		rules.all = append(rules.all, rule)
	}
	return rules, nil
}

func (r *imageRule) key() ruleKey {
	key := ruleKey{container: r.Container}
	if r.Target != nil && regexp.QuoteMeta(r.Target.Name) == r.Target.Name {
		key.object = r.Target.Name
	}
	return key
}

// indexResults fills in byResult. A rule's result is its name after that rule and all unrestricted rules are applied.
func (r *imageRules) indexResults(apply func(image.Reference, ruleScope) image.Reference) {
	for _, rule := range r.all {
		scope := r.inScope(nil, "")
		scope.groups = append(scope.groups, &ruleGroup{byName: map[string][]*imageRule{rule.from: {rule}}})
		scope.forced = rule
		result := apply(image.Reference{Name: rule.Name}, scope)
		result.Name = image.Normalize(result.Name)
		group := r.groups[rule.key()]
		group.byResult[result] = append(group.byResult[result], rule)
	}
}

// ruleScope is the rules for one container of one object.
type ruleScope struct {
	groups []*ruleGroup
	// object may be nil. Then no rule with a target applies, except for forced.
	object *manifest.Object
	forced *imageRule
}

func (r *imageRules) inScope(object *manifest.Object, container string) ruleScope {
	scope := ruleScope{object: object}
	if len(r.all) == 0 {
		return scope
	}
	var name, originalName string
	if object != nil {
		name = object.Name()
		originalName = originalValue(object, host.PreviousNamesAnnotation)
	}
	for _, objectName := range slices.Compact([]string{name, originalName, ""}) {
		for _, containerName := range slices.Compact([]string{container, ""}) {
			if group := r.groups[ruleKey{objectName, containerName}]; group != nil {
				scope.groups = append(scope.groups, group)
			}
		}
	}
	return scope
}

func (s ruleScope) applies(rule *imageRule) bool {
	return rule.target == nil || rule == s.forced || s.object != nil && rule.target.selects(s.object)
}

// next returns the first rule after the given one that matches a full name, or nil.
// If after is nil, the search starts at the first rule.
func (s ruleScope) next(after *imageRule, fullName string) (next *imageRule) {
	first := 0
	if after != nil {
		first = after.index + 1
	}
	for _, group := range s.groups {
		for _, rules := range [][]*imageRule{group.byName[fullName], group.byName[""]} {
			start, _ := slices.BinarySearchFunc(rules, first, func(rule *imageRule, index int) int {
				return rule.index - index
			})
			i := slices.IndexFunc(rules[start:], s.applies)
			if i >= 0 && (next == nil || rules[start+i].index < next.index) {
				next = rules[start+i]
			}
		}
	}
	return next
}

// eachWithResult visits the rules whose result is this image, or its name without a tag or digest.
func (s ruleScope) eachWithResult(full image.Reference, visit func(*imageRule)) {
	for _, group := range s.groups {
		for _, result := range []image.Reference{full, {Name: full.Name}} {
			for _, rule := range group.byResult[result] {
				if s.applies(rule) {
					visit(rule)
				}
			}
		}
	}
}
