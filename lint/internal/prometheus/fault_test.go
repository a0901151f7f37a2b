package prometheus

import (
	"strings"
	"testing"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/rulefmt"

	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

func TestFaultOf(t *testing.T) {
	for _, c := range []struct{ rule, wantPath, wantWord, wantHelp string }{
		{"alert: A, expr: 'up + rtae(x[5m]) > 0'", "rule.expr", "rtae(x[5m])", `did you mean "rate"?`},
		{"alert: A, expr: 'sum(up) by '", "rule.expr", "by", ""},
		{"alert: A, expr: up, labels: {team: '{{ end }}'}", "rule.labels.team", "", ""},
		{`alert: A, expr: up, annotations: {text: "a\nb {{.x y}}"}`, "rule.annotations.text", "{{.x", ""},
		{"record: a, expr: up, for: 5m", "rule.for", "", ""},
		{"record: a, alert: A, expr: up", "rule.record", "", ""},
	} {
		text := "{apiVersion: v1, kind: Rules, rule: {" + c.rule + "}}"
		o := manifest.NewBatch(yamltext.NewText("a.yaml", []byte(text))).Objects()[0]
		rule := ruleOf(o.Get("rule"))
		errs := rule.Validate(rulefmt.RuleNode{}, model.UTF8Validation, promQL)
		if len(errs) != 1 {
			t.Fatalf("%s: got %d errors, want 1", c.rule, len(errs))
		}
		f := faultOf(o.Get("rule"), errs[0].Unwrap())
		path := yamlnode.FormatPath(o.Steps(f.node))
		word := f.substring.Value[f.substring.From:f.substring.To]
		if path != c.wantPath || word != c.wantWord || f.help != c.wantHelp {
			t.Errorf("%+v: got %q at %s with the help %q", c, word, path, f.help)
		}
	}
}

func FuzzWordAt(f *testing.F) {
	f.Add("sum(up) by ", 11)
	f.Add(`up{job="a\"b"}`, 7)
	f.Add("größe \n", -1)
	f.Fuzz(func(t *testing.T, text string, offset int) {
		part := wordAt(text, offset)
		word := text[part.From:part.To]
		if strings.ContainsFunc(word, endsWord) {
			t.Errorf("%q is more than a word", word)
		}
		if rest := text[part.To:]; rest != "" && !endsWord(rune(rest[0])) {
			t.Errorf("%q stops short of %q", word, rest)
		}
	})
}
