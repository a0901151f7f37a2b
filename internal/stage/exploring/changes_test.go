package exploring

import (
	"slices"
	"strings"
	"testing"

	"github.com/slipway-krm/slipway/internal/build/helm"
	"github.com/slipway-krm/slipway/internal/build/helm/explore"
	"github.com/slipway-krm/slipway/internal/build/helm/templates"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

var (
	invalid     = &finding.Rule{Name: "server/invalid", Severity: finding.Error}
	null        = &finding.Rule{Name: "server/apply-dependent", Severity: finding.Warning}
	missingPort = &finding.Rule{Name: "ref/missing-port", Severity: finding.Warning}
)

func changeOf(path string, from, to any, origin explore.SettingKind) change {
	setting := explore.Setting{Path: strings.Split(path, "."), Value: to, Kind: origin}
	return change{Setting: setting, replaced: yamlnode.FromValue(from)}
}

func turned(path string, on bool) change { return changeOf(path, !on, on, explore.FromSwitch) }

func faultOf(rule *finding.Rule, field, message string, changes ...change) fault {
	return fault{Finding: finding.New(rule, "%s", message).WithField(field), changes: changes}
}

func faultIn(expression string, changes ...change) fault {
	f := faultOf(invalid, "expr", "Prometheus cannot parse the expression", changes...)
	f.Finding = f.OnSubstring(finding.Substring{Value: expression, To: 1})
	return f
}

func TestWhoseFaultItIs(t *testing.T) {
	const (
		noPort    = `no selected pod has a port named "http"`
		noVolume  = `name: Not found: "data"`
		both      = "spec: Invalid value: minAvailable and maxUnavailable cannot be both set"
		wrongType = "wrong type for value; expected string; got map[string]any"
	)
	items := []any{"a"}
	entries := map[string]any{"a": "b"}
	ports := func(a, b string) []any { return []any{map[string]any{"port": a}, map[string]any{"port": b}} }
	for name, test := range map[string]struct {
		fault
		isUsers bool
	}{
		"a made-up word is no PromQL": {
			faultIn("sum by (shop-labels) (up)", changeOf("labels", []any{}, []any{"shop-labels"}, explore.MadeUp)),
			true,
		},
		"a made-up word turns on a broken expression": {
			faultIn("sum(up", changeOf("labels", []any{}, []any{"shop-labels"}, explore.MadeUp)), false,
		},
		"a switch lacks its target": {faultOf(missingPort, "port", noPort, turned("monitor", true)), false},
		"the target is turned off":  {faultOf(missingPort, "port", noPort, turned("metrics", false)), true},
		"a switch leaves a mount":   {faultOf(invalid, "name", noVolume, turned("persistence", false)), false},
		"the volumes are emptied": {
			faultOf(invalid, "name", noVolume, changeOf("volumes", items, []any{}, explore.MadeUp)), true,
		},
		"an emptied list leaves its key bare": {
			faultOf(null, "spec.parentRefs", "parentRefs: Forbidden",
				changeOf("parentRefs", items, []any{}, explore.MadeUp)), true,
		},
		"a new item has no content": {
			faultOf(null, "spec.groups", "groups: Forbidden", changeOf("rules", []any{}, items, explore.FromChart)),
			true,
		},
		"a new item lacks an optional key": {
			faultOf(null, "spec.groups[0].limit", "limit: Forbidden",
				changeOf("rules", []any{}, items, explore.FromChart)), false,
		},
		"a switch leaves a key bare": {faultOf(null, "spec.env", "env: Forbidden", turned("agent", true)), false},
		"added volumes are not written": {
			faultOf(invalid, "name", noVolume, changeOf("volumes", []any{}, items, explore.MadeUp)), false,
		},
		"two examples have one port": {
			faultOf(invalid, "ports[1]", "ports[1]: Duplicate value",
				changeOf("http", nil, ":80", explore.FromChart), changeOf("tcp", nil, ":80", explore.FromChart)), true,
		},
		"a second port needs the first one's name": {
			faultOf(invalid, "spec.ports[0].name", "name: Required value",
				changeOf("ports", nil, items, explore.FromChart)), false,
		},
		"an item has a number twice": {
			faultOf(invalid, "ports[1]", "ports[1]: Duplicate value",
				changeOf("ports", nil, []any{map[string]any{"port": 80.0, "target": 80.0}}, explore.FromChart)), false,
		},
		"a switch brings both fields": {faultOf(invalid, "spec", both, turned("budget", true)), false},
		"the second field is given": {
			faultOf(invalid, "spec", both, changeOf("budget.minAvailable", nil, 1.0, explore.FromChart)), true,
		},
		"an example has both": {
			faultOf(invalid, "spec", both,
				changeOf("budget", nil, map[string]any{"minAvailable": 1.0}, explore.FromChart)), true,
		},
		"a template spoils the given field": {
			faultOf(invalid, "tls[0].secretName", `secretName: Invalid value: "<nil>"`,
				changeOf("tls.secretName", "", "shop", explore.FromChart)), false,
		},
		"a type needs its own field": {
			faultOf(invalid, "spec.externalName", "externalName: Required value",
				changeOf("type", "ClusterIP", "ExternalName", explore.FromChart)), true,
		},
		"a choice keeps another's field": {
			faultOf(invalid, "rollingUpdate", "rollingUpdate: Forbidden",
				changeOf("strategy", "RollingUpdate", "Recreate", explore.FromChart)), false,
		},
		"a second handler is given": {
			faultOf(invalid, "httpGet", "httpGet: Forbidden",
				changeOf("probe.exec", nil, entries, explore.FromChart)), true,
		},
		"two items have one port": {
			faultOf(invalid, "ports[1]", "Duplicate value",
				changeOf("ports", []any{}, ports(":80", ":80"), explore.MadeUp)), true,
		},
		"a template gives two items one name": {
			faultOf(invalid, "ports[1]", "Duplicate value",
				changeOf("ports", []any{}, ports(":80", ":81"), explore.MadeUp)), false,
		},
		"the chart does not offer the key": {
			faultOf(missingPort, "port", noPort, change{Setting: turned("common.enabled", true).Setting}), true,
		},
		"the type was a guess": {
			faultOf(finding.HelmRender, "", wrongType, changeOf("name", nil, entries, explore.MadeUp)), true,
		},
		"the type is the default's": {
			faultOf(finding.HelmRender, "", wrongType,
				changeOf("name", map[string]any{}, entries, explore.MadeUp)), false,
		},
	} {
		if got := test.isUserError(); got != test.isUsers {
			t.Errorf("%s: isUserError is %t, want %t", name, got, test.isUsers)
		}
	}
}

func TestOnePerCause(t *testing.T) {
	service, pod := &templates.File{}, &templates.File{}
	at := func(template *templates.File, line string, rule *finding.Rule, changes ...change) fault {
		f := faultOf(rule, "", "", changes...)
		f.Blame = helm.Blame{Template: template, Line: line}
		return f
	}
	labels := changeOf("labels", map[string]any{}, map[string]any{"a": "b"}, explore.MadeUp)
	on := turned("metrics", true)
	glued := at(service, "8", finding.DuplicateKey, on)
	glued.Finding = glued.WithMessage(`duplicate key "apiVersion"`)
	failure := func(template *templates.File, line, message string, changes ...change) fault {
		f := at(template, line, finding.HelmRender, changes...)
		f.Finding = f.WithMessage(message)
		return f
	}
	example := changeOf("context", nil, map[string]any{"add": "x"}, explore.FromChart)
	copyAt := func(template *templates.File, line string) fault {
		f := at(template, line, invalid, example)
		f.IsCopied = true
		f.Setting = &example.Setting
		return f
	}
	for name, test := range map[string]struct {
		faults []fault
		want   []string
	}{
		"a misplaced value breaks its template in several ways": {
			[]fault{at(service, "9", invalid, labels), at(service, "7", finding.Syntax, labels)}, []string{"7"},
		},
		"two templates fail on one absent value": {
			[]fault{failure(service, "7", "no port", labels, on), failure(pod, "3", "no port", labels)}, []string{"3"},
		},
		"more values move a failure": {
			[]fault{failure(pod, "4", "no b", on, labels), failure(pod, "3", "no a", on)}, []string{"3"},
		},
		"two templates fail in their own ways": {
			[]fault{failure(service, "7", "no b", on, labels), failure(pod, "3", "no a", on)}, []string{"3", "7"},
		},
		"two templates copy one example": {[]fault{copyAt(service, "7"), copyAt(pod, "3")}, []string{"7"}},
		"more values move the break": {
			[]fault{at(service, "9", finding.Syntax, labels, on), at(service, "7", finding.Syntax, labels)},
			[]string{"7"},
		},
		"each template needs its own change": {
			[]fault{at(service, "7", finding.Syntax, labels), at(pod, "3", finding.Syntax, labels)}, []string{"7", "3"},
		},
		"two objects are glued": {
			[]fault{at(service, "3", invalid, on), glued, at(service, "9", finding.DuplicateKey, on)}, []string{"8"},
		},
		"one switch shows two mistakes": {
			[]fault{at(service, "7", finding.DuplicateKey, on), at(service, "9", invalid, on)}, []string{"7", "9"},
		},
		"the release's name spoils two lines": {
			[]fault{at(service, "7", invalid), at(service, "9", invalid)}, []string{"7", "9"},
		},
	} {
		var got []string
		for _, f := range onePerCause(test.faults) {
			got = append(got, f.Line)
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: the lines are %v, want %v", name, got, test.want)
		}
	}
}
