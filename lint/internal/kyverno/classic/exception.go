package classic

import (
	"errors"
	"strings"

	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/check"
	"github.com/slipway-krm/slipway/lint/internal/index"
	"github.com/slipway-krm/slipway/lint/internal/kyverno/podsecurity"
	"github.com/slipway-krm/slipway/lint/internal/kyverno/settings"
	"github.com/slipway-krm/slipway/lint/internal/policy"
)

var errConditions = errors.New("it needs JMESPath, for the conditions of an exception")

// exception is the spec of a PolicyException.
type exception struct {
	Exceptions  []exceptedRules         `json:"exceptions"`
	Match       block                   `json:"match"`
	Conditions  presence                `json:"conditions"`
	PodSecurity []podsecurity.Exclusion `json:"podSecurity"`

	// unreadable is set if the spec cannot be read in full, and says why. A match is then not certain.
	unreadable error
}

type exceptedRules struct {
	// PolicyName is namespace/name for a Policy.
	PolicyName string   `json:"policyName"`
	RuleNames  []string `json:"ruleNames"`
}

var exceptionOf = check.PerText(func(o *manifest.Object) *exception {
	e := &exception{}
	if decodeSpec(o, e) != nil {
		e.unreadable = errors.New("it has an exception that is malformed")
	} else if isUnfilled(asJSON(e.PodSecurity)) {
		e.unreadable = policy.ErrUnfilled
	}
	return e
})

func (e *exception) selects(r *policy.Request) policy.Answer {
	matches := e.Match.selects(r, toExcept)
	switch {
	case e.unreadable != nil:
		return matches.And(policy.Maybe(e.unreadable))
	case bool(e.Conditions):
		return matches.And(policy.Maybe(errConditions))
	}
	return matches
}

// exceptions are the PolicyExceptions of one cluster.
type exceptions struct {
	// enabled are in a namespace for which Kyverno enables exceptions, and disabled are in any other.
	enabled, disabled []*exception
	// text has the specs of all exceptions as JSON, including the exceptions to Kyverno's CEL policies.
	text []byte
}

func loadExceptions(cluster *check.View, entries []*index.Entry) (all exceptions) {
	for _, e := range entries {
		if e.Kind != "PolicyException" || e.Object().Get("spec") == nil {
			continue
		}
		all.text = yamlnode.AppendJSON(all.text, e.Object().Get("spec"))
		switch {
		case e.Group != group:
		case settings.Of(cluster).AllowsExceptionsIn(e.KnownNamespace()):
			all.enabled = append(all.enabled, exceptionOf(cluster, e))
		default:
			all.disabled = append(all.disabled, exceptionOf(cluster, e))
		}
	}
	return all
}

// excepts decides whether an exception exempts the request from a whole rule. For a Pod Security rule, it also returns
// the single controls that exceptions exclude.
func (p *installed) excepts(
	exceptions []*exception, rule *rule, r *policy.Request,
) (isExcepted policy.Answer, excluded []podsecurity.Exclusion) {
	namesRule := func(e exceptedRules) policy.Answer {
		if len(e.RuleNames) == 0 {
			return policy.No
		}
		return p.isNamed(e.PolicyName).And(matchesAnyWildcard(e.RuleNames, rule.name))
	}
	for _, e := range exceptions {
		applies := policy.AnyOf(e.Exceptions, namesRule)
		if applies == policy.No {
			continue
		}
		applies = applies.And(e.selects(r))
		if applies == policy.Yes && rule.isPodSecurity && len(e.PodSecurity) > 0 {
			excluded = append(excluded, e.PodSecurity...)
		} else {
			isExcepted = isExcepted.Or(applies)
		}
	}
	return isExcepted, excluded
}

func (p *installed) isNamed(name string) policy.Answer {
	switch {
	case isUnfilled(name):
		return policy.Maybe(policy.ErrUnfilled)
	case !p.isNamespaced:
		return policy.Known(name == p.name)
	case p.namespace == "":
		return policy.Known(strings.HasSuffix(name, "/"+p.name))
	}
	return policy.Known(name == p.namespace+"/"+p.name)
}
