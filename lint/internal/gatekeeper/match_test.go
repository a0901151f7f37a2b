package gatekeeper

import (
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission"
	"sigs.k8s.io/yaml"

	"github.com/slipway-krm/slipway/lint/internal/policy"
)

func parsed[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := yaml.UnmarshalStrict([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func TestMatch(t *testing.T) {
	request := func(kind, namespace, name, metadata string) *policy.Request {
		r := &policy.Request{
			Kind:           schema.GroupVersionKind{Version: "v1", Kind: kind},
			Namespace:      namespace,
			Name:           name,
			NamespaceKnown: namespace != "default",
		}
		return r.With(policy.Object{"metadata": parsed[policy.Object](t, metadata)})
	}
	pod := request("Pod", "team-a", "web", "labels: {tier: front}")
	open := request("Pod", "default", "", "generateName: web-")
	namespace := request("Namespace", "", "team-a", "labels: {tier: back}")
	node := request("Node", "", "one", "{}")
	relabelled := request("Pod", "team-b", "db", "{}")
	relabelled.Operation, relabelled.OldObject = admission.Update, pod.Object

	// A letter for each of the five requests: it matches, it does not, or it may.
	for text, want := range map[string]string{
		`{}`: "yyyyy",
		`kinds: [{apiGroups: [""], kinds: [Pod]}]`:                       "yy--y",
		`kinds: [{apiGroups: [apps], kinds: ["*"]}, {kinds: [Node]}]`:    "---y-",
		`kinds: [{apiGroups: ["*"], kinds: [Namespace, "${THE_KIND}"]}]`: "??y??",
		`scope: Cluster`:                              "--yy-",
		`scope: Namespaced`:                           "yy--y",
		`source: Generated`:                           "-----",
		`source: Original`:                            "yyyyy",
		`namespaces: [team-*]`:                        "y?yyy",
		`namespaces: ["*-b"]`:                         "-?-yy",
		`namespaces: ["*"]`:                           "yyyyy",
		`namespaces: [team-b, "${TEAM}"]`:             "???yy",
		`excludedNamespaces: ["*m-a*", default]`:      "-y-yy",
		`name: web`:                                   "y----",
		`name: we*`:                                   "yy---",
		`name: "*b"`:                                  "y---y",
		`labelSelector: {matchLabels: {tier: front}}`: "y---y",
		`{namespaces: [team-a], kinds: [{kinds: [Secret]}]}`: "-----",
	} {
		m, got := parsed[match](t, text), ""
		for _, r := range []*policy.Request{pod, open, namespace, node, relabelled} {
			switch m.matches(review{Request: r}) {
			case policy.No:
				got += "-"
			case policy.Yes:
				got += "y"
			default:
				got += "?"
			}
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestEnforcement(t *testing.T) {
	scoped := func(action, point string) string {
		return "enforcementAction: scoped\n" +
			"scopedEnforcementActions: [{action: " + action + ", enforcementPoints: [{name: '" + point + "'}]}]"
	}
	type answer struct{ isRun, isEnforced bool }
	for text, want := range map[string]answer{
		"{}":                        {true, true},
		"enforcementAction: warn":   {true, false},
		"enforcementAction: dryrun": {true, false},
		scoped("deny", "*"):         {true, true},
		scoped("deny", "validation.gatekeeper.sh"): {true, true},
		scoped("warn", "validation.gatekeeper.sh"): {true, false},
		scoped("deny", "audit.gatekeeper.sh"):      {true, false},
		scoped("deny", "gator.gatekeeper.sh"):      {false, false},
		scoped("deny", "vap.k8s.io"):               {false, false},
	} {
		spec := parsed[constraintSpec](t, text)
		if isRun, isEnforced := spec.enforcement(false); (answer{isRun, isEnforced}) != want {
			t.Errorf("%s: run %v, enforced %v", text, isRun, isEnforced)
		}
	}
}

func TestKeysOfAMutator(t *testing.T) {
	const anyKey = ""
	for location, want := range map[string]string{
		`metadata.annotations."example.com/owner"`: "annotations",
		`spec.dnsPolicy`: "dnsPolicy",
		`spec.containers[name: *].imagePullPolicy`: "imagePullPolicy",
		`spec.containers[name: proxy].image`:       anyKey,
		`spec."dnsPolicy"`:                         anyKey,
		``:                                         anyKey,
	} {
		if keys := (&mutator{Location: location}).keys(); len(keys) != 1 || keys[0] != want {
			t.Errorf("%s: got %q, want %q", location, keys, want)
		}
	}
}
