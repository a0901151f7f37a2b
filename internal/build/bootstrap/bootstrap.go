// Package bootstrap finds what is created in a cluster before any controller runs, and so is in no unit.
// It searches the whole checkout, since Flux is seldom installed from the folder that it deploys.
//
// Find and Paths know the syncs of FluxInstances, even if those are only values of the flux-instance chart or
// Terraform code. IsBootstrapped knows the objects and releases that helmfiles, scripts and the like create.
package bootstrap

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/load"
)

// bootstrapFiles describe the types of file that bootstrap a cluster.
// path matches such a file, and step matches each part of it that installs or creates something.
var bootstrapFiles = []struct{ path, step func() *regexp.Regexp }{
	{
		lazy.Regexp(`(?i)helmfile[^/]*(/[^/]+)?\.(ya?ml|gotmpl)$`),
		lazy.Regexp(`(?ms)^releases:.*`),
	},
	{
		lazy.Regexp(`(?i)\.(sh|bash|just|mk)$|(^|/)(makefile|justfile)$|taskfile.*\.ya?ml$`),
		lazy.Regexp(`(?m)^[^#\n]*\b(helm\b.* (install|upgrade)|kubectl\b.* create)\b(.*\\\r?\n)*.*`),
	},
	{
		lazy.Regexp(`\.(tf|tofu)$`),
		lazy.Regexp(`(?ms)^resource "(helm|kubernetes)_.*?^}`),
	},
	{
		lazy.Regexp(`(?i)bootstrap.*\.(j2|tpl|tmpl|gotmpl)$`),
		lazy.Regexp(`(?m)^kind:.*\s+metadata:(\r?\n .*)*`),
	},
}

// IsBootstrapped reports whether a helmfile, a script, Terraform or a template in the checkout creates an object.
// The kind HelmRelease means any Helm release, and the name may be the release's or its chart's.
func IsBootstrapped(input *load.Input, kind, name string) bool {
	type key struct{}
	steps, _ := load.Once(input, key{}, func() (steps []step, _ error) {
		isWanted := func(path, _ string) bool { return stepPattern(path) != nil }
		for path, text := range smallFiles(input, isWanted) {
			steps = append(steps, stepsIn(path, text)...)
		}
		return steps, nil
	})
	return slices.ContainsFunc(steps, func(s step) bool { return s.creates(kind, name) })
}

// stepPattern returns the pattern for the steps in a file, or nil if its path is not that of a bootstrap file.
func stepPattern(path string) func() *regexp.Regexp {
	for _, file := range bootstrapFiles {
		if file.path().MatchString(filepath.ToSlash(path)) {
			return file.step
		}
	}
	return nil
}

// step is the words of one command, resource or object, in lower case.
type step []string

var stepWord = lazy.Regexp(`[\w.-]+`)

func stepsIn(path string, text []byte) (steps []step) {
	for _, found := range stepPattern(path)().FindAll(text, -1) {
		steps = append(steps, stepWord().FindAllString(strings.ToLower(string(found)), -1))
	}
	return steps
}

// kindWords has the words that bootstrap files use for a kind, other than its name.
var kindWords = map[string][]string{
	"HelmRelease":    {"helm", "helm_release", "releases"},
	"Namespace":      {"ns", "--namespace", "-n", "kubernetes_namespace", "kubernetes_namespace_v1"},
	"Secret":         {"kubernetes_secret", "kubernetes_secret_v1"},
	"ConfigMap":      {"cm", "kubernetes_config_map", "kubernetes_config_map_v1"},
	"ServiceAccount": {"sa", "kubernetes_service_account", "kubernetes_service_account_v1"},
}

func (s step) creates(kind, name string) bool {
	isKind := func(word string) bool { return slices.Contains(kindWords[kind], word) || strings.EqualFold(word, kind) }
	return slices.Contains(s, name) && slices.ContainsFunc(s, isKind)
}
