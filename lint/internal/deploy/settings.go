package deploy

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/hook"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint/internal/check"
)

var ignoredSetting = &finding.Rule{
	Name: "gitops/ignored-setting", Severity: finding.Warning,
	Reason: "Argo CD does not know a sync option, compare option, hook or wave, or does not read it in that place, " +
		"and says nothing.",
	Remedy: "Correct it, or move it to where the help says. Names and values must match in case.",
}

// vocabulary lists the settings that Argo CD reads from one field or annotation.
type vocabulary struct {
	// what is the noun for one such setting, and where describes the field. Both are for messages.
	what, where string
	// words maps each setting's name to the values that may follow its =, or to nil if it takes no value.
	words map[string][]string
}

// Argo CD looks for only one value of most options. The other is accepted here, since it means the default.
var (
	booleans  = []string{"true", "false"}
	approvals = []string{"true", "false", "confirm"}
)

var syncOptions = vocabulary{
	what:  "sync option",
	where: "in an Application's spec.syncPolicy.syncOptions",
	words: map[string][]string{
		"ApplyOutOfSyncOnly":          booleans,
		"ClientSideApplyMigration":    booleans,
		"CreateNamespace":             booleans,
		"Delete":                      approvals,
		"FailOnSharedResource":        booleans,
		"Prune":                       approvals,
		"PruneLast":                   booleans,
		"PrunePropagationPolicy":      {"background", "foreground", "orphan"},
		"Replace":                     booleans,
		"RespectIgnoreDifferences":    booleans,
		"ServerSideApply":             booleans,
		"SkipDryRunOnMissingResource": booleans,
		"Validate":                    booleans,
	},
}

// annotations maps each annotation that holds a list of settings to its vocabulary.
var annotations = map[string]vocabulary{
	deployer.ArgoSyncOptions: {
		what:  "sync option",
		where: "in an object's annotation " + deployer.ArgoSyncOptions,
		words: map[string][]string{
			"Delete":                      approvals,
			"Force":                       booleans,
			"Prune":                       approvals,
			"PruneLast":                   booleans,
			"Replace":                     booleans,
			"ServerSideApply":             booleans,
			"SkipDryRunOnMissingResource": booleans,
			"Validate":                    booleans,
		},
	},
	compareOptions: {
		what:  "compare option",
		where: "in the annotation " + compareOptions,
		words: map[string][]string{
			"IgnoreExtraneous":       nil,
			"IncludeMutationWebhook": booleans,
			"ServerSideDiff":         booleans,
		},
	},
	hook.ArgoAnnotation: {
		what:  "hook",
		where: "in the annotation " + hook.ArgoAnnotation,
		words: withoutValues(hook.ArgoHooks),
	},
	hook.ArgoDeletePolicy: {
		what:  "delete policy",
		where: "in the annotation " + hook.ArgoDeletePolicy,
		words: withoutValues(hook.ArgoDeletePolicies),
	},
}

const compareOptions = "argocd.argoproj.io/compare-options"

func withoutValues(words []string) map[string][]string {
	values := map[string][]string{}
	for _, word := range words {
		values[word] = nil
	}
	return values
}

// checkSettings checks Argo CD's settings on any object, deployed by Argo CD or not, since nothing else reads them.
func checkSettings(s *check.Subject) {
	if s.GroupKind() == deployer.Application {
		for _, option := range yamlnode.Items(s.Get("spec", "syncPolicy", "syncOptions")) {
			syncOptions.check(s, option, option.Value)
		}
	}
	for key, value := range yamlnode.Entries(s.Get("metadata", "annotations")) {
		if known, listsWords := annotations[key]; listsWords {
			for _, setting := range hook.SplitList(value.Value) {
				known.check(s, value, setting)
			}
		} else if key == hook.ArgoWave && isLiteral(s, value) {
			if _, err := strconv.Atoi(value.Value); err != nil {
				const message = "Argo CD ignores the wave %q, since it is not a whole number"
				s.Report(ignoredSetting, value, message, value.Value)
			}
		}
	}
}

// isLiteral reports whether a value is a string that is neither empty nor filled in later.
func isLiteral(s *check.Subject, n *yaml.Node) bool {
	return n.Tag == yamlnode.StringTag && n.Value != "" && !s.IsOpaque(n.Value)
}

func (v vocabulary) check(s *check.Subject, at *yaml.Node, setting string) {
	if isLiteral(s, at) && !v.has(setting) {
		s.Add(s.Finding(ignoredSetting, at, "Argo CD ignores the %s %q", v.what, setting).WithHelp(v.helpFor(setting)))
	}
}

func (v vocabulary) has(setting string) bool {
	word, value, hasValue := strings.Cut(setting, "=")
	values, isKnown := v.words[word]
	return isKnown && (values == nil && !hasValue || slices.Contains(values, value))
}

// helpFor says where Argo CD does read a setting, or else suggests the nearest setting that it reads here.
func (v vocabulary) helpFor(setting string) string {
	others := []vocabulary{syncOptions, annotations[deployer.ArgoSyncOptions], annotations[compareOptions]}
	for _, other := range others {
		if other.has(setting) {
			return "it reads that only " + other.where
		}
	}
	if items := hook.SplitList(setting); len(items) > 1 && v.has(items[0]) {
		return "give each option as an item of its own"
	}
	word, value, _ := strings.Cut(strings.ReplaceAll(setting, ":", "="), "=")
	word = nearest(word, slices.Sorted(maps.Keys(v.words)))
	values := v.words[word]
	if values == nil {
		return suggest.Question(word)
	}
	question := suggest.Question(withValue(word, nearest(value, values)))
	return cmp.Or(question, "its value must be one of "+strings.Join(values, ", "))
}

// nearest returns the known word nearest to the given one. It also maps Helm's hook-succeeded to HookSucceeded.
func nearest(given string, known []string) string {
	bare := strings.NewReplacer("-", "", " ", "").Replace(given)
	if i := slices.IndexFunc(known, func(word string) bool { return strings.EqualFold(word, bare) }); i >= 0 {
		return known[i]
	}
	return suggest.Nearest(bare, known)
}

func withValue(word, value string) string {
	if value == "" {
		return ""
	}
	return word + "=" + value
}
