package check

import (
	"fmt"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

func parse(kind, fields string) *manifest.Object {
	text := "{apiVersion: v1, kind: " + kind + ", metadata: {name: a}, " + fields + "}"
	return manifest.NewBatch(yamltext.NewText("a.yaml", []byte(text))).Objects()[0]
}

func TestReportErrors(t *testing.T) {
	invalid := func(path string, value any, detail string) *field.Error {
		return &field.Error{Type: field.ErrorTypeInvalid, Field: path, BadValue: value, Detail: detail}
	}
	for _, c := range []struct {
		name, kind, fields string
		errs               field.ErrorList
		want               []string
	}{
		{
			"two errors on one field are joined", "Pod", "spec: {hostname: A_}",
			field.ErrorList{invalid("spec.hostname", "A_", "too short"), invalid("spec.hostname", "A_", "bad form")},
			[]string{`spec.hostname = hostname: Invalid value: "A_": bad form; too short`},
		},
		{
			"an absent field", "Pod", "spec: {containers: [{name: a}]}",
			field.ErrorList{field.Required(field.NewPath("spec", "containers").Index(0).Child("image"), "")},
			[]string{"spec.containers[0].image = image: Required value"},
		},
		{
			"the bad value identifies an entry", "Pod", "spec: {nodeSelector: {disk: ssd, zone: no good}}",
			field.ErrorList{invalid("spec.nodeSelector", "no good", "bad form")},
			[]string{`spec.nodeSelector.zone = zone: Invalid value: "no good": bad form`},
		},
		{
			"a path of upstream's internal type", "Pod", "spec: {hostPID: true}",
			field.ErrorList{invalid("spec.securityContext.hostPID", true, "not here")},
			[]string{"spec.hostPID = hostPID: Invalid value: true: not here"},
		},
		{
			"a Secret's value is not quoted", "Secret", "stringData: {password: hunter2}",
			field.ErrorList{invalid("data[password]", "hunter2", "bad form")},
			[]string{"stringData.password = password: Invalid value: bad form"},
		},
		{
			"an encrypted value is not judged", "Pod", "sops: {mac: a}, spec: {hostname: 'ENC[AES256_GCM,data:a]'}",
			field.ErrorList{invalid("spec.hostname", "ENC[AES256_GCM,data:a]", "bad form")},
			nil,
		},
	} {
		s := &Subject{Object: parse(c.kind, c.fields)}
		s.ReportErrors(&finding.Rule{Name: "test/invalid", Severity: finding.Error}, c.errs)
		var got []string
		for _, f := range s.verdict.Findings {
			got = append(got, fmt.Sprintf("%s = %s", f.Field(), f.Message()))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestNarrowestChange(t *testing.T) {
	old := parse("Pod", "spec: {a: 1, b: {c: 2, d: [3, 4]}}")
	for spec, want := range map[string]string{
		"{a: 0, b: {c: 2, d: [3, 4]}}":       "spec.a",
		"{a: 1, b: {c: 2, d: [3, 0]}}":       "spec.b.d[1]",
		"{a: 1, b: {c: 0, d: [3, 0]}}":       "spec.b",
		"{a: 1, b: {c: 2, d: [3, 4]}, e: 5}": "spec.e",
		"{a: 1, b: {c: 2}}":                  "spec.b",
	} {
		o := parse("Pod", "spec: "+spec)
		if got := yamlnode.FormatPath(o.Steps(narrowestChange(o.Node, old.Node))); got != want {
			t.Errorf("%s: got %s, want %s", spec, got, want)
		}
	}
}
