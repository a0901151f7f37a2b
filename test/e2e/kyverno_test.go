//go:build e2e

package e2e

import (
	"encoding/json"
	"errors"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const (
	kyvernoPolicies   = "testdata/kyverno/policies.yaml"
	kyvernoExceptions = "testdata/kyverno/exceptions.yaml"
	kyvernoObjects    = "testdata/kyverno/objects.yaml"
)

type refusal struct{ policy, kind, name string }

type objectName struct{ Kind, Name string }

// TestKyverno wants each policy to refuse the same objects in Slipway as in the kyverno program.
func TestKyverno(t *testing.T) {
	theirs, ours := kyvernoRefusals(t), slipwayRefusals(t)
	if len(theirs) == 0 {
		t.Fatal("kyverno refuses nothing")
	}
	for r := range theirs {
		if !ours[r] {
			t.Errorf("only kyverno has %+v", r)
		}
	}
	for r := range ours {
		if !theirs[r] {
			t.Errorf("only slipway has %+v", r)
		}
	}
}

func kyvernoRefusals(t *testing.T) map[refusal]bool {
	output := runRefusing(t, "kyverno", "apply", kyvernoPolicies, "--exception", kyvernoExceptions,
		"--resource", kyvernoObjects, "--policy-report", "--output-format", "json")
	refusals := map[refusal]bool{}
	// The reports lie among the mutated objects and some prose.
	for _, text := range regexp.MustCompile(`\{"kind":.*`).FindAllString(output, -1) {
		var report struct {
			Results []struct {
				Policy, Result, Message string
				Resources               []objectName
			}
		}
		check(t, json.Unmarshal([]byte(text), &report))
		for _, r := range report.Results {
			if r.Result == "fail" {
				refusals[refusal{path.Base(r.Policy), r.Resources[0].Kind, r.Resources[0].Name}] = true
			} else if !slices.Contains([]string{"pass", "skip"}, r.Result) {
				t.Errorf("kyverno: %s in %s: %s", r.Result, r.Policy, r.Message)
			}
		}
	}
	return refusals
}

func slipwayRefusals(t *testing.T) map[refusal]bool {
	output := runRefusing(t, filepath.Join(root, "bin", "slipway"), "lint", "--output", "json",
		"--existing", kyvernoPolicies, "--existing", kyvernoExceptions, kyvernoObjects)
	var report struct {
		Findings []struct {
			Rule, Message string
			Resource      objectName
		}
	}
	check(t, json.Unmarshal([]byte(output), &report))
	refusals := map[refusal]bool{}
	policyName := regexp.MustCompile(`Policy "([^"]+)"`)
	for _, f := range report.Findings {
		if name := policyName.FindStringSubmatch(f.Message); name != nil && f.Rule == "admission/policy" {
			refusals[refusal{name[1], f.Resource.Kind, f.Resource.Name}] = true
		} else if name != nil || strings.HasPrefix(f.Rule, "admission/") {
			t.Errorf("slipway: %s on %+v: %s", f.Rule, f.Resource, f.Message)
		}
	}
	return refusals
}

// runRefusing returns the output of a program that must exit with status 1.
func runRefusing(t *testing.T, program string, args ...string) string {
	t.Helper()
	out, err := exec.Command(find(t, program), args...).Output()
	if exit := new(exec.ExitError); !errors.As(err, &exit) || exit.ExitCode() != 1 || len(out) == 0 {
		t.Fatalf("%s: %v\n%s%s", program, err, out, exit.Stderr)
	}
	return string(out)
}
