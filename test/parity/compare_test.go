//go:build parity

package parity

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/slipway-krm/slipway/lint"
)

// trial is one object with both answers.
type trial struct {
	Object    object
	Previous  object `json:",omitempty"`
	Changes   []string
	ApplyMode applyMode
	// Inexact says that Slipway is told less than the server knows, and need only raise no false alarm.
	Inexact bool `json:",omitempty"`
	Server  answer
	// Pod is the server's answer for the pod of a workload. Idle says that the workload asks for no pods.
	Pod     *answer `json:",omitempty"`
	Idle    bool    `json:",omitempty"`
	Slipway []lint.Finding
	Outcome string
}

// The outcomes that are no disagreement.
const (
	bothAccept    = "both accept"
	bothRefuse    = "both refuse"
	bothRefusePod = "both refuse the pod"
	warned        = "depend on the cluster"
	setAside      = "set aside"
)

var (
	// clusterRefusal matches the refusals for what this cluster holds or lacks, which no manifest can foretell.
	clusterRefusal = regexp.MustCompile(`already exists|is already allocated|not in the valid range|` +
		`does not match the current range|no PriorityClass with name|RuntimeClass ".*" not found`)
)

// goDump matches a Go value that has leaked into a message.
var goDump = regexp.MustCompile(`\b[a-z]\w*\.[A-Z]\w*[{(]|\(\*\w+\.?\w*\)\(|0xc0[0-9a-f]{6}|%!\w|<nil>|map\[string\]`)

func (tr *trial) outcome() string {
	has := func(matches func(lint.Finding) bool) bool { return slices.ContainsFunc(tr.Slipway, matches) }
	refuses := has(func(f lint.Finding) bool { return f.Severity == lint.Error })
	switch {
	case has(func(f lint.Finding) bool { return f.Line == 0 || goDump.MatchString(f.Message) }):
		return "a finding lacks its line, or shows a Go value"
	case tr.Server.Accepted && refuses:
		return "only Slipway refuses"
	case tr.Server.Accepted && len(tr.Server.Warnings) > 0 && len(tr.Slipway) == 0 && !tr.Inexact:
		return "only the server warns"
	case tr.Server.Accepted && tr.Pod != nil:
		refusesPods := func(f lint.Finding) bool { return strings.HasPrefix(f.Message, "its pods will be refused") }
		return tr.podOutcome(has(refusesPods))
	case tr.Server.Accepted:
		return bothAccept
	case refuses:
		return bothRefuse
	case has(func(f lint.Finding) bool {
		return f.Rule == "server/cluster-dependent" && !strings.Contains(f.Message, "off by default")
	}):
		return warned
	case tr.Inexact, clusterRefusal.MatchString(tr.Server.Message):
		return setAside
	}
	return "only the server refuses"
}

func (tr *trial) podOutcome(foretold bool) string {
	switch {
	case tr.Pod.Accepted && foretold:
		return "only Slipway refuses the pod"
	case tr.Pod.Accepted, tr.Idle && !foretold && strings.Contains(tr.Pod.Message, "exceeded quota"):
		return bothAccept
	case foretold:
		return bothRefusePod
	case clusterRefusal.MatchString(tr.Pod.Message):
		return setAside
	}
	return "only the server refuses the pod"
}

// tally counts the outcomes of each suite.
type tally struct {
	suites []string
	counts map[[2]string]int
	record *json.Encoder
}

func newTally(t *testing.T) *tally {
	to := io.Discard
	if *record != "" {
		file := must(os.Create(*record))
		t.Cleanup(func() {
			if err := file.Close(); err != nil {
				t.Error(err)
			}
		})
		to = file
	}
	return &tally{counts: map[[2]string]int{}, record: json.NewEncoder(to)}
}

func (y *tally) begin(suite string) { y.suites = append(y.suites, suite) }

// compare lints trials that share their previous state, in one run for each way of applying.
// context is the flag that describes the cluster.
func (y *tally) compare(t *testing.T, version string, trials []trial, context string) {
	for _, w := range ways {
		together := slices.DeleteFunc(slices.Clone(trials), func(tr trial) bool { return tr.ApplyMode != w })
		size := len(trials)
		if kind := trials[0].Object.GetKind(); kind == "PriorityClass" || kind == "ResourceQuota" {
			size = 1 // In one run, these would be admitted against each other.
		}
		for run := range slices.Chunk(together, size) {
			y.compareRun(t, version, run, context)
		}
	}
}

// compareRun gives each trial a file.
func (y *tally) compareRun(t *testing.T, version string, trials []trial, context string) {
	dir := t.TempDir()
	args := []string{
		"lint", "--output=json", "--rule=ref/*=off", "--rule=practice/*=off",
		"--kubernetes-version=" + version, "--apply-mode=" + string(trials[0].ApplyMode), context,
	}
	if previous := trials[0].Previous; previous != nil {
		args = append(args, "--previous="+writeFile(t, dir, "previous.yaml", must(yaml.Marshal(previous.Object))))
	}
	for i, tr := range trials {
		args = append(args, writeFile(t, dir, fmt.Sprint(i), must(yaml.Marshal(tr.Object.Object))))
	}
	var report lint.Report
	var stderr bytes.Buffer
	command := exec.Command(*slipway, args...)
	command.Stderr = &stderr
	if out, err := command.Output(); json.Unmarshal(out, &report) != nil {
		t.Fatalf("slipway: %v\n%s", err, &stderr)
	}
	for i, tr := range trials {
		isOfAnother := func(f lint.Finding) bool { return filepath.Base(f.File) != fmt.Sprint(i) }
		tr.Slipway = slices.DeleteFunc(slices.Clone(report.Findings), isOfAnother)
		tr.Outcome = tr.outcome()
		if err := y.record.Encode(tr); err != nil {
			t.Fatal(err)
		}
		if !slices.Contains(agreements, tr.Outcome) {
			t.Errorf("%s; repeat with -run '%s$' -seed %d -count-per-fixture %d\n%s",
				tr.Outcome, t.Name(), *seed, *count, must(yaml.Marshal(tr)))
			tr.Outcome = disagree
		}
		y.counts[[2]string{y.suites[len(y.suites)-1], tr.Outcome}]++
	}
}

const disagree = "disagree"

var agreements = []string{bothAccept, bothRefuse, bothRefusePod, warned, setAside}

func (y *tally) print(version string) {
	total := map[string]int{}
	for _, suite := range y.suites {
		var parts []string
		for _, outcome := range append(slices.Clip(agreements), disagree) {
			n := y.counts[[2]string{suite, outcome}]
			total[outcome] += n
			parts = append(parts, fmt.Sprintf("%d %s", n, outcome))
		}
		fmt.Printf("%s: %s\n", suite, strings.Join(parts, "; "))
	}
	agreed := total[bothAccept] + total[bothRefuse] + total[bothRefusePod] + total[warned]
	fmt.Printf("parity with Kubernetes %s, seed %d: %d of %d verdicts agree; %d set aside\n",
		version, *seed, agreed, agreed+total[disagree], total[setAside])
}
