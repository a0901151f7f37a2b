package verdict_test

import (
	"slices"
	"testing"

	"github.com/slipway-krm/slipway/lint"
)

func TestEachAnswerOfTheServerGetsItsRule(t *testing.T) {
	linter, err := lint.New(lint.Config{NoCatalog: true, KubernetesVersion: "1.34", ApplyMode: "client"})
	if err != nil {
		t.Fatal(err)
	}
	service := func(spec string) string {
		return "{apiVersion: v1, kind: Service, metadata: {name: a}, spec: {" + spec + "}}"
	}
	pod := func(spec string) string {
		const start = "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: a, image: 'web:1'}]"
		return start + ", " + spec + "}}"
	}
	for _, c := range []struct {
		text string
		// want has the rule and the field of each finding.
		want []string
	}{
		{service("ports: [{port: 80}]"), nil},
		{service("ports: [{port: 80, protocol: HTTP}]"), []string{"server/invalid spec.ports[0].protocol"}},
		{
			service("type: NodePort, ports: [{port: 80, nodePort: 80}]"),
			[]string{"server/cluster-dependent spec.ports[0].nodePort"},
		},
		{
			pod("nodeSelector: {beta.kubernetes.io/os: linux}"),
			[]string{"server/warning spec.nodeSelector[beta.kubernetes.io/os]"},
		},
		// The feature gate of this field is off in 1.34. The server would not store an empty value in any case.
		{pod("hostnameOverride: web"), []string{"server/cluster-dependent spec.hostnameOverride"}},
		{pod("hostnameOverride: ''"), nil},
		{
			"{apiVersion: networking.k8s.io/v1beta1, kind: ServiceCIDR, metadata: {name: a}, " +
				"spec: {cidrs: [10.0.0.0/24]}}",
			[]string{"server/cluster-dependent apiVersion", "server/deprecated apiVersion"},
		},
	} {
		report, err := linter.Lint("object.yaml", []byte(c.text))
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, f := range report.Findings {
			got = append(got, f.Rule+" "+f.Field)
		}
		slices.Sort(got)
		if !slices.Equal(got, c.want) {
			t.Errorf("%s:\ngot  %q\nwant %q", c.text, got, c.want)
		}
	}
}
