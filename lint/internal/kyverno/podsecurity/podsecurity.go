// Package podsecurity runs the podSecurity rules of Kyverno's classic policies, with Kubernetes' own checks.
package podsecurity

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/pod-security-admission/api"
)

// Rule is a rule's validate.podSecurity.
type Rule struct {
	Level   string      `json:"level"`
	Version string      `json:"version"`
	Exclude []Exclusion `json:"exclude"`
}

// Fault is a field that breaks the standard.
type Fault struct{ Field, Message string }

// templates has the path of the pod in each kind that Kyverno's podSecurity can judge. Unlike package pods, which
// finds a template in any kind, Kyverno has this fixed list.
var templates = map[string][]string{
	"Pod":                   nil,
	"DaemonSet":             {"spec", "template"},
	"Deployment":            {"spec", "template"},
	"Job":                   {"spec", "template"},
	"ReplicaSet":            {"spec", "template"},
	"ReplicationController": {"spec", "template"},
	"StatefulSet":           {"spec", "template"},
	"CronJob":               {"spec", "jobTemplate", "spec", "template"},
}

// Check judges a Pod or a workload. excepted has the exclusions of matching exceptions, which add to the rule's own.
func (r Rule) Check(object map[string]any, excepted ...Exclusion) ([]Fault, error) {
	version := cmp.Or(r.Version, api.VersionLatest)
	standard, err := parseStandard(r.Level, version)
	if err != nil {
		return nil, err
	}
	kind, _ := object["kind"].(string)
	path, hasPod := templates[kind]
	if !hasPod {
		return nil, fmt.Errorf("podSecurity cannot judge a %s", kind)
	}
	template, _, _ := unstructured.NestedFieldNoCopy(object, path...)
	pod, _ := template.(map[string]any)

	violations := standard.violations(pod)
	for _, exclusion := range slices.Concat(r.Exclude, excepted) {
		violations = exclusion.apply(violations, standard, pod)
		if slices.ContainsFunc(violations, exclusion.mayAllow) {
			return nil, errors.New("it excludes some images, and an image is filled in later")
		}
	}
	var faults []Fault
	for _, v := range violations {
		field := strings.Join(append(slices.Clone(path), v.field), ".")
		// Both levels may object to one field.
		if !slices.ContainsFunc(faults, func(f Fault) bool { return f.Field == field }) {
			message := fmt.Sprintf("violates PodSecurity %q: %s", r.Level+":"+version, v.message)
			faults = append(faults, Fault{field, message})
		}
	}
	return faults, nil
}

func parseStandard(level, version string) (standard, error) {
	parsedLevel, err := api.ParseLevel(level)
	if err != nil {
		return nil, fmt.Errorf("podSecurity's level %w", err)
	}
	parsedVersion, err := api.ParseVersion(version)
	if err != nil {
		return nil, fmt.Errorf("podSecurity's version %w", err)
	}
	return standards.Get(api.LevelVersion{Level: parsedLevel, Version: parsedVersion}, newStandard), nil
}
