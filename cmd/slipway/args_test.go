package main

import (
	"strings"
	"testing"
)

func TestFlagsFirst(t *testing.T) {
	app := streams{}.newApp()
	for given, want := range map[string]string{
		"lint a.yaml --fix":       "lint --fix -- a.yaml",
		"-o json lint a.yaml":     "lint -o json -- a.yaml",
		"lint a.yaml -o=json b":   "lint -o=json -- a.yaml b",
		"lint --base diff lint":   "lint --base diff -- lint",
		"lint - --fix":            "lint --fix -- -",
		"lint -- --fix":           "lint -- --fix",
		"lint a.yaml --base":      "lint --base",
		"a.yaml lint":             "-- a.yaml lint",
		"help lint":               "help lint",
		"--version":               "version",
		"--namespace prod render": "render --namespace prod",
	} {
		args := flagsFirst(app, strings.Fields("slipway "+given))
		if got := strings.Join(args[1:], " "); got != want {
			t.Errorf("%s: got %q, want %q", given, got, want)
		}
	}
}
