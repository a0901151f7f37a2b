package report_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/lint"
	"github.com/slipway-krm/slipway/lint/report"
)

// ticked lets raw strings hold backticks, written as ´.
func ticked(text string) string { return strings.ReplaceAll(text, "´", "`") }

func TestMarkdownFinding(t *testing.T) {
	r := linted(t, "apiVersion: v1\nkind: Namespace\nmetadata: {name: a}\nspek: {} # ```\n")
	_, findings, _ := strings.Cut(write(t, r, "markdown"), "1 error, 0 warnings, 0 unchecked**\n\n")
	equal(t, findings, ticked(`- **error** at ´a.yaml:4:1´: unknown field ´"spek"´ (´schema/unknown-field´)
  ´´´´text
  4 | spek: {} # ´´´
    | ^^^^
  ´´´´
  - Namespace a
  - did you mean ´"spec"´?
`))
}

func TestMarkdownKeepsMessagesAsText(t *testing.T) {
	for message, want := range map[string]string{
		"it's (still) read-only, so: no.": "it's (still) read-only, so: no.",
		"<b>a</b> &amp; @alice, #1":       "´<b>a</b>´ ´&amp´; ´@alice´, ´#1´",
		"www.example.com ![a](b) :tada:":  "´www.example.com´ ´![a](b)´ ´:tada´:",
		`field "a | b *c*"`:               `field ´"a | b *c*"´`,
		"a´ <i> ´´b":                      "´´´a´ <i> ´´b´´´",
		"´ @bob":                          "´´ ´ ´´ ´@bob´",
		`\ $x$ ~~a~~ _b_ ...`:             `´\´ ´$x$´ ´~~a~~´ ´_b_´ ´...´`,
		"a\n# b\x1b\u202e":                `´a\n#´ ´b\x1b\u202e´`,
	} {
		_, item, _ := strings.Cut(write(t, awkward(ticked(message)), "markdown"), "\n\n")
		equal(t, item, ticked("- **error** at ´"+awkwardFile+":3:5´: "+want+" (´server/invalid´)\n"))
	}
}

func TestMarkdownPlan(t *testing.T) {
	number := finding.FieldChange{Field: "b\n", Old: []byte("1"), New: []byte("2")}
	update := change("update", "@prod`", "a", edited("a\nb\n", "a\n```\n<b>\n"), number)
	update.Refused = true
	deletion := change("delete", ".", "<b>")
	deletion.Warning = "may be false"
	got := writePlan(t, report.Options{Format: "markdown"}, update, deletion)
	equal(t, got, ticked(`**0 to create, 1 to update, 0 unchanged, 1 to delete**

2 objects checked against Kubernetes 1.37: 0 errors, 0 warnings, 0 unchecked

### Unit: ´.´

- **delete** ´ConfigMap <b>´
  - **warning**: this may be false

### Unit: ´´ @prod´ ´´

- **update** ´ConfigMap a´ **(refused)**
  ´´´´diff
  ~ data.a:
      a
  -   b
  +   ´´´
  +   <b>
  - b\n: 1
  + b\n: 2
  ´´´´
`))
}

func TestLongMarkdownKeepsErrorsAndSaysWhatItLeftOut(t *testing.T) {
	r := awkward("the last")
	warning := lint.Finding{Rule: "server/warning", Severity: lint.Warning, Message: "no matter"}
	warning.Help = strings.Repeat("help ", 20)
	r.Findings = append(slices.Repeat([]lint.Finding{warning}, 3000), r.Findings...)
	out := write(t, r, "markdown")
	equal(t, len(out) <= 60_000, true)
	equal(t, strings.Contains(out, "the last"), true)
	shown := strings.Count(out, "- **warning**")
	_, notice, _ := strings.Cut(out, "**Left out to fit a comment:** ")
	const want = "%d warnings, the details of %d items above. The JSON report is whole.\n"
	equal(t, notice, fmt.Sprintf(want, 3000-shown, shown))
}

func TestCutPlanKeepsWhatMattersMost(t *testing.T) {
	var changes []lint.Change
	for i := range 2000 {
		name := strconv.Itoa(i)
		crd := ofKind("CustomResourceDefinition", change("update", ".", name))
		crd.Outline = []finding.FieldChange{{Field: "v1 spec.new" + name, New: quoted("string")}}
		changes = append(changes, crd, change("update", ".", name, edited("a", name)), change("unchanged", ".", name))
	}
	for i := range 100 {
		name := strconv.Itoa(i)
		image := finding.FieldChange{
			Field: "spec.containers[name=a].image",
			Old:   quoted("web:old"),
			New:   quoted("web:" + name),
		}
		long := edited("a", name+strings.Repeat("x", 900))
		changes = append(changes, ofKind("Pod", change("update", ".", name, long, image)))
	}
	deletion := change("delete", ".", "last")
	deletion.Warning = "takes data"
	replicas := finding.FieldChange{Field: "spec.replicas", Old: []byte("1"), New: []byte("2")}
	changes = append(changes, ofKind("Deployment", change("update", ".", "scaled", replicas)), deletion)

	out := writePlan(t, report.Options{Format: "markdown"}, changes...)
	equal(t, len(out) <= 60_000, true)
	equal(t, strings.Count(out, `- spec.containers[name=a].image: "web:old"`), 100)
	equal(t, strings.Contains(out, "+ spec.replicas: 2"), true)
	equal(t, strings.Index(out, "takes data") < strings.Index(out, "Pod 0"), true)
	equal(t, strings.Contains(out, "CustomResourceDefinition"), false)
	equal(t, strings.Contains(out, "2000 CRD changes, 2000 unchanged objects"), true)
}
