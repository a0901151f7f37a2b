package applying_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/slipway-krm/slipway/lint"
)

func TestRefusalsByApplyMode(t *testing.T) {
	const (
		configMap  = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\n"
		generated  = "{apiVersion: v1, kind: ConfigMap, metadata: {generateName: a-}}"
		pod        = "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [%s]}}"
		container  = "{name: a, image: 'web:1'}"
		repeatsKey = "{name: a, image: 'web:1', env: [{name: A, value: a}, {name: A, value: b}]}"
	)
	for _, c := range []struct {
		name, mode, text string
		// want has the rule and the field of each finding of this family.
		want []string
	}{
		{"an ordinary object", "", configMap, nil},
		{"no name, in an unknown mode", "", generated, []string{"server/apply-dependent metadata.generateName"}},
		{"no name, in a known mode", "client", generated, []string{"server/apply-refused metadata.generateName"}},
		{
			"a LimitRange without any name", "server", "{apiVersion: v1, kind: LimitRange, spec: {limits: []}}",
			[]string{"server/apply-refused kind"},
		},
		{"a repeated key, applied by the client", "client", fmt.Sprintf(pod, repeatsKey), nil},
		{
			"a repeated key, applied by the server", "server", fmt.Sprintf(pod, repeatsKey),
			[]string{"server/apply-refused spec.containers[0].env[1]"},
		},
		{"a repeated key that validation refuses too", "server", fmt.Sprintf(pod, container+", "+container), nil},
		{"a document on the line of its separator", "client", "--- " + configMap, []string{"server/apply-refused "}},
	} {
		linter, err := lint.New(lint.Config{NoCatalog: true, ApplyMode: c.mode})
		if err != nil {
			t.Fatal(err)
		}
		report, err := linter.Lint("objects.yaml", []byte(c.text))
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, f := range report.Findings {
			if f.Rule == "server/apply-refused" || f.Rule == "server/apply-dependent" {
				got = append(got, f.Rule+" "+f.Field)
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
