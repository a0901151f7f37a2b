package argocd

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

func TestNamesField(t *testing.T) {
	field := strings.Fields("webhooks 0 clientConfig ca/bundle")
	for rule, want := range map[string]bool{
		`jsonPointers: [/webhooks]`:                                           true,
		`jsonPointers: [/webhooks/0/clientConfig/ca~1bundle]`:                 true,
		`jsonPointers: [/webhooks/1, /web, webhooks]`:                         false,
		`jqPathExpressions: ['.webhooks[]?.clientConfig."ca/bundle"']`:        true,
		`jqPathExpressions: ['.webhooks[] | select(.name == "a") | .client']`: true,
		`jqPathExpressions: ['.webhooks[0].rules, .metadata']`:                false,
		`jqPathExpressions: ['.metadata, .["webhooks"]']`:                     true,
	} {
		if got := namesField(parsed(yamlnode.NewString(rule)), field); got != want {
			t.Errorf("%s: got %t, want %t", rule, got, want)
		}
	}
}

func TestRulesOfArgoCDsSettings(t *testing.T) {
	for text, want := range map[string]string{
		`resource.customizations.ignoreDifferences.all: "jsonPointers: [/a]"`:                   "*/*",
		`cm: {resource.customizations.ignoreDifferences.apps_Deployment: "jsonPointers: [/a]"}`: "apps/Deployment",
		`patch: "resource.customizations.ignoreDifferences.Secret: 'jsonPointers: [/a]'"`:       "/Secret",
		`resource.customizations: "apps/Deployment: {ignoreDifferences: 'jsonPointers: [/a]'}"`: "apps/Deployment",
	} {
		rules := rulesIn(yamltext.NewText("", []byte(text)), false)
		if len(rules) != 1 || !namesField(rules[0], []string{"a"}) {
			t.Fatalf("%s: got no single rule for /a", text)
		}
		if got := yamlnode.TextAt(rules[0], "group") + "/" + yamlnode.TextAt(rules[0], "kind"); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

// FuzzStartOfJQ writes a path in each of jq's forms, and checks that it is read back, whatever follows.
func FuzzStartOfJQ(f *testing.F) {
	f.Add("ca/bundle", uint8(3), "select(.a)")
	f.Add("a.b[0]", uint8(0), "")
	f.Fuzz(func(t *testing.T, key string, index uint8, rest string) {
		if key == "" || strings.Contains(key, `"`) {
			return
		}
		expression := fmt.Sprintf(`.spec."%s"[%d]?["%s"][] | %s`, key, index, key, rest)
		want := []string{"spec", key, fmt.Sprint(index), key, anyToken}
		if got := startOfJQ(expression); !slices.Equal(got, want) {
			t.Errorf("%q gives %q, want %q", expression, got, want)
		}
	})
}
