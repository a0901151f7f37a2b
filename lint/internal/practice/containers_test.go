package practice_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/slipway-krm/slipway/lint"
)

func TestContainerAdvice(t *testing.T) {
	linter, err := lint.New(lint.Config{NoCatalog: true, Rules: map[string]lint.Severity{"practice/*": lint.Warning}})
	if err != nil {
		t.Fatal(err)
	}
	const (
		image  = "image: 'web:1', "
		limits = "resources: {limits: {cpu: 1, memory: 1Gi}}, "
		valid  = image + limits
	)
	for container, want := range map[string][]string{
		valid:                          nil,
		limits + "image: 'Web:1'":      {"invalid-image"},
		limits + "image: 'IMAGE:TAG'":  nil,
		limits + "image: 'web:latest'": {"unpinned-image"},
		image:                          {"missing-memory-limit", "missing-requests"},
		image + "resources: {limits: {cpu: 1, memory: 512}}":             {"tiny-memory"},
		valid + "ports: [{containerPort: 80}]":                           {"missing-probe"},
		valid + "securityContext: {privileged: true}":                    {"privileged"},
		valid + "env: [{name: A, value: '$(B)'}, {name: B, value: b}]":   {"variable-order"},
		valid + "env: [{name: A, value: '$$(B)'}, {name: B, value: b}]":  nil,
		valid + "env: [{name: DB_PASSWORD, value: hunter2}]":             {"plain-credential"},
		valid + "env: [{name: DB_PASSWORD, value: /run/password}]":       nil,
		valid + "env: [{name: DB, value: 'postgres://me:hunter2@db/a'}]": {"plain-credential"},
	} {
		pod := "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: a, " + container + "}]}}"
		report, err := linter.Lint("pod.yaml", []byte(pod))
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, f := range report.Findings {
			got = append(got, strings.TrimPrefix(f.Rule, "practice/"))
		}
		slices.Sort(got)
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", container, got, want)
		}
	}
}
