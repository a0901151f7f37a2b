package kustomize

import (
	"errors"
	"strings"
	"testing"
)

// Beside a Secret, only recognized messages are shown. This test notices when a new version of kustomize rewords one.
func TestKustomizeMessagesAreRecognized(t *testing.T) {
	const (
		target      = "target: {name: a}, patch: "
		replacement = "replacements: [{source: {name: a, fieldPath: %}, " +
			"targets: [{select: {name: a}, fieldPaths: [data.absent]}]}]"
	)
	for settings, want := range map[string]string{
		"configMapGenerator: [{name: b, literals: [k]}]":                              "is not KEY=VALUE",
		"configMapGenerator: [{name: b, literals: [k=1, k=2]}]":                       "one key twice",
		"configMapGenerator: [{name: b, envs: [latin.env]}]":                          "not UTF-8",
		"configMapGenerator: [{name: b, files: [=a.yaml]}]":                           "PATH or KEY=PATH",
		"configMapGenerator: [{name: b, behavior: merge}]":                            "cannot merge or replace",
		"configMapGenerator: [{name: a}]":                                             "exists; ",
		"patches: [{" + target + "'a: b'}]":                                           "neither a strategic merge",
		"patches: [{patch: '{apiVersion: v1, kind: Pod, metadata: {name: b}}'}]":      "no resource matches",
		"patchesStrategicMerge: ['{apiVersion: v1, kind: Pod, metadata: {name: b}}']": "no matches for Id",
		"patches: [{" + target + "'- {op: replace, path: /x/z, value: 1}'}]":          "doc is missing",
		"patches: [{" + target + "'- {op: test, path: /data/k, value: 1}'}]":          "testing value /data/k failed",
		"patches: [{patch: '- {op: remove, path: /data}'}]":                           "must specify a target",
		"bases: [a.yaml]":                 "already registered id",
		"bases: [../component]":           "expected kind",
		"bases: [../back]":                "cycle detected",
		"replicas: [{name: b, count: 1}]": "does not match a config",
		"replacements: [{source: {name: b}, targets: [{select: {name: a}}]}]": "nothing selected by",
		strings.Replace(replacement, "%", "data.none", 1):                     "is missing for replacement source",
		strings.Replace(replacement, "%", "data.k", 1):                        "unable to find field",
	} {
		got, err := app("secretGenerator: [{name: s, literals: [k=v]}]\n"+settings,
			"latin.env", "k=\xe9\n",
			"../component/kustomization.yaml", "kind: Component\nnamespace: a\n",
			"../back/kustomization.yaml", "resources: [../app]\n",
		).build(t)
		if err != nil || !strings.Contains(got, want) {
			t.Errorf("%s: got %q (%v), want %q", settings, got, err, want)
		}
	}
}

func TestAnUnknownMessageIsPassedOnOnlyWithoutSecrets(t *testing.T) {
	failed := parseError(errors.New("something new"))
	open := failed.safeMessage("/", false)
	hidden := failed.safeMessage("/", true)
	if open != "something new" || hidden != "" {
		t.Errorf("got %q and %q", open, hidden)
	}
}
