package lint_test

import (
	"flag"
	"fmt"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/slipway-krm/slipway/lint"
)

var update = flag.Bool("update", false, "rewrite docs/rules.md")

const rulePageHead = `<!-- Made from the rule table by "go generate ./lint". Do not edit. -->

# Rules

` + "`slipway rules`" + ` lists these, and ` + "`slipway rules RULE`" + ` explains one.
[Linting a repository](linting.md#turning-rules-on-and-off) says how to turn one on or off.
`

func rulePage() string {
	cell := strings.NewReplacer("|", `\|`, "*", `\*`, "<", `\<`, "$", `\$`, "_", `\_`)
	page := rulePageHead
	family := ""
	for _, rule := range lint.Rules() {
		if path.Dir(rule.Name) != family {
			family = path.Dir(rule.Name)
			page += "\n## " + family + "\n\n| Rule | Default | Reason | Remedy |\n|---|---|---|---|\n"
		}
		reason, remedy := cell.Replace(rule.Reason), cell.Replace(rule.Remedy)
		page += fmt.Sprintf("| `%s` | %s | %s | %s |\n", rule.Name, rule.Severity, reason, remedy)
	}
	return page
}

func TestRulePage(t *testing.T) {
	const file = "../docs/rules.md"
	if *update {
		if err := os.WriteFile(file, []byte(rulePage()), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	page, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	if strings.ReplaceAll(string(page), "\r\n", "\n") != rulePage() {
		t.Error("docs/rules.md is stale: run go generate ./lint")
	}
}

func TestRulesAreCompleteAndUnique(t *testing.T) {
	seen := map[string]bool{}
	for _, rule := range lint.Rules() {
		isComplete := strings.Contains(rule.Name, "/") && rule.Severity != "" && rule.Reason != "" && rule.Remedy != ""
		if seen[rule.Name] || !isComplete {
			t.Errorf("repeated or incomplete: %+v", rule)
		}
		seen[rule.Name] = true
	}
}
