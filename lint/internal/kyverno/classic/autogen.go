package classic

import (
	"maps"
	"slices"
	"strings"

	registration "k8s.io/api/admissionregistration/v1"
)

const (
	controllersAnnotation = "pod-policies.kyverno.io/autogen-controllers"
	generatedPrefix       = "autogen-"
	maxRuleName           = 63
	cronJob               = "CronJob"
)

// controllerVersions has the apiVersion of each pod controller that Kyverno knows.
var controllerVersions = map[string]string{
	"DaemonSet":             "apps/v1",
	"Deployment":            "apps/v1",
	"ReplicaSet":            "apps/v1",
	"StatefulSet":           "apps/v1",
	"Job":                   "batch/v1",
	cronJob:                 "batch/v1",
	"ReplicationController": "v1",
}

// withGenerated adds the rules that Kyverno generates for pod controllers from the rules for Pods.
func withGenerated(rules []ruleSpec, annotations map[string]string) []ruleSpec {
	if !allowsGenerating(rules) {
		return rules
	}
	controllers, cronJobs := controllersOf(annotations)
	var generated []ruleSpec
	for _, rule := range rules {
		excluded := rule.Exclude.kinds()
		if isGenerated(rule) || !rule.Match.kinds().namesPod() || len(excluded) > 0 && !excluded.namesPod() {
			continue
		}
		if len(controllers) > 0 {
			generated = append(generated, rule.movedTo(target{
				prefix:   generatedPrefix,
				template: "spec.template",
				kinds:    controllers,
			}))
		}
		if len(cronJobs) > 0 {
			generated = append(generated, rule.movedTo(target{
				prefix:      generatedPrefix + "cronjob-",
				template:    "spec.jobTemplate.spec.template",
				kinds:       cronJobs,
				replacesAll: true,
			}))
		}
	}
	if len(generated) == 0 {
		return rules
	}
	// Old versions of Kyverno wrote their generated rules into the policy.
	return append(slices.DeleteFunc(slices.Clone(rules), isGenerated), generated...)
}

func isGenerated(rule ruleSpec) bool { return strings.HasPrefix(rule.Name, generatedPrefix) }

// allowsGenerating reports whether Kyverno generates rules for a policy. A single rule that would not carry over to a
// controller turns this off for the whole policy.
func allowsGenerating(rules []ruleSpec) bool {
	isNeeded := false
	for _, rule := range rules {
		if bool(rule.Generate) || rule.Mutate.hasJSONPatch() {
			return false
		}
		for _, f := range slices.Concat(rule.Match.filters(), rule.Exclude.filters()) {
			named := f.Resources.Kinds
			if f.Resources.picksObjects() || len(named) > 1 && named.namesPod() {
				return false
			}
			isNeeded = isNeeded || slices.ContainsFunc(named, func(s kindSelector) bool {
				return s.text == "Pod" || controllerVersions[s.text] != ""
			})
		}
	}
	return isNeeded
}

// controllersOf returns the kinds to generate rules for. It lists CronJob separately, since its template lies deeper.
func controllersOf(annotations map[string]string) (controllers, cronJobs kinds) {
	names := slices.Sorted(maps.Keys(controllerVersions))
	if list, isSet := annotations[controllersAnnotation]; isSet {
		names = strings.Split(list, ",")
	}
	var custom kinds
	for _, name := range names {
		switch version := controllerVersions[name]; {
		case name == cronJob:
			cronJobs = kinds{parseKind(version + "/" + name)}
		case version != "":
			controllers = append(controllers, parseKind(version+"/"+name))
		case name != "none" && !strings.ContainsAny(name, "*?/$"):
			custom = append(custom, parseKind(name))
		}
	}
	// Kyverno's webhook asks for custom kinds only if the list names none of the controllers that it knows.
	if len(controllers) == 0 {
		controllers = custom
	}
	return controllers, cronJobs
}

// target is a group of controllers that have their pod template at the same path.
type target struct {
	prefix, template string
	kinds            kinds
	// replacesAll is true if the kinds go into every filter, and not only into the filters for Pods.
	replacesAll bool
}

// movedTo returns a copy of a rule for Pods that reads a controller's template instead.
func (r ruleSpec) movedTo(t target) ruleSpec {
	r.origin = r.Name
	r.controllers = t.kinds
	r.Name = t.prefix + r.Name
	r.Name = r.Name[:min(len(r.Name), maxRuleName)]
	r.Match = t.moveBlock(r.Match)
	r.Exclude = t.moveBlock(r.Exclude)

	v := &r.Validate
	v.Pattern = t.movePattern(v.Pattern)
	v.AnyPattern = mapSlice(v.AnyPattern, t.movePattern)

	// Kyverno replaces these texts and no others. So object.?metadata is still the controller's metadata.
	var pairs []string
	for _, object := range []string{"object.", "oldObject."} {
		for _, field := range []string{"spec", "metadata"} {
			pairs = append(pairs, object+field, object+t.template+"."+field)
		}
	}
	move := strings.NewReplacer(pairs...).Replace
	r.CELPreconditions = mapSlice(r.CELPreconditions, func(c registration.MatchCondition) registration.MatchCondition {
		c.Expression = move(c.Expression)
		return c
	})
	v.CEL.Variables = mapSlice(v.CEL.Variables, func(v registration.Variable) registration.Variable {
		v.Expression = move(v.Expression)
		return v
	})
	v.CEL.Expressions = mapSlice(v.CEL.Expressions, func(v registration.Validation) registration.Validation {
		v.Expression = move(v.Expression)
		v.MessageExpression = move(v.MessageExpression)
		return v
	})
	return r
}

func (t target) moveBlock(b block) block {
	moveFilter := func(f filter) filter {
		if t.replacesAll || f.Resources.Kinds.namesPod() {
			f.Resources.Kinds = t.kinds
		}
		return f
	}
	b.Any = mapSlice(b.Any, moveFilter)
	b.All = mapSlice(b.All, moveFilter)
	if len(b.Resources.Kinds) > 0 {
		b.Resources.Kinds = t.kinds
	}
	return b
}

func (t target) movePattern(pattern any) any {
	if pattern == nil {
		return nil
	}
	for _, key := range slices.Backward(strings.Split(t.template, ".")) {
		pattern = map[string]any{key: pattern}
	}
	return pattern
}

func mapSlice[T any](items []T, change func(T) T) (changed []T) {
	for _, item := range items {
		changed = append(changed, change(item))
	}
	return changed
}
