package deploy

import (
	"testing"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/kube/deployer"
	"github.com/slipway-krm/slipway/internal/kube/hook"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// Each test names the file and the function of Argo CD 3.6 that it follows.

func parse(spec string) *yaml.Node {
	return yamltext.NewText("", []byte("{"+spec+"}")).Documents()[0].Parse().Root
}

// The cases follow IsGroupKindNamePermitted, isResourceInList and isNamedResourceInList
// in Argo CD's pkg/apis/application/v1alpha1.
func TestIsGroupKindNamePermitted(t *testing.T) {
	const all = "[{group: '*', kind: '*'}]"
	const allBut = "clusterResourceWhitelist: " + all + ", clusterResourceBlacklist: "
	for _, c := range []struct {
		scope, spec string
		want        bool
	}{
		{clusterWide, "", false},
		{clusterWide, "clusterResourceWhitelist: " + all, true},
		{clusterWide, "namespaceResourceWhitelist: " + all, false},
		{clusterWide, "clusterResourceWhitelist: [{group: '*.io', kind: 'Ov?n'}]", true},
		{clusterWide, "clusterResourceWhitelist: [{group: '', kind: Oven}]", false},
		{clusterWide, "clusterResourceWhitelist: [{group: kilns.io, kind: oven}]", false},
		{clusterWide, "clusterResourceWhitelist: [{group: kilns.io, kind: '{Oven,Kiln}'}]", false},
		{clusterWide, "clusterResourceWhitelist: [{group: kilns.io, kind: Oven, name: 'team-*'}]", true},
		{clusterWide, "clusterResourceWhitelist: [{group: kilns.io, kind: Oven, name: 'other-*'}]", false},
		{clusterWide, allBut + "[{group: '*', kind: Oven}]", false},
		{clusterWide, allBut + "[{group: '*', kind: Oven, name: b}]", true},
		{namespaced, "", true},
		{namespaced, "namespaceResourceWhitelist: null", true},
		{namespaced, "namespaceResourceWhitelist: []", false},
		{namespaced, "namespaceResourceWhitelist: [{group: kilns.io, kind: Oven, name: b}]", true},
		{namespaced, "namespaceResourceWhitelist: [{group: apps, kind: '*'}]", false},
		{namespaced, "namespaceResourceBlacklist: " + all, false},
	} {
		lists := kindListsIn(parse(c.spec), c.scope)
		if got := lists.permits(schema.GroupKind{Group: "kilns.io", Kind: "Oven"}, "team-a"); got != c.want {
			t.Errorf("%s of {%s}: got %t, want %t", c.scope, c.spec, got, c.want)
		}
	}
}

// pkg/apis/application/v1alpha1/app_project_types.go: isDestinationMatched.
func TestIsDestinationMatched(t *testing.T) {
	const anywhere = "{server: '*', namespace: '*'}"
	for destinations, want := range map[string]bool{
		"":       false,
		anywhere: true,
		"{server: 'https://*.example.com', namespace: 'sh*'}":          true,
		"{server: 'https://*.example.org', namespace: shop}":           false,
		"{server: '*', namespace: other}":                              false,
		"{server: '*', namespace: '!kube-*'}":                          true,
		anywhere + ", {server: '*', namespace: '!shop'}":               false,
		anywhere + ", {server: 'https://other', namespace: '!shop'}":   true,
		anywhere + ", {server: '!https://edge.*', namespace: '*'}":     false,
		anywhere + ", {server: '!https://edge.*', namespace: 'other'}": true,
	} {
		p := projectOf(parse("destinations: [" + destinations + "]"))
		shop := deployer.ArgoDestination{Server: "https://edge.example.com", Namespace: "shop"}
		if got := p.permits(shop); got != want {
			t.Errorf("%s: got %t, want %t", destinations, got, want)
		}
	}
}

// pkg/apis/application/v1alpha1/app_project_types.go: IsSourcePermitted. util/git/git.go: NormalizeGitURL.
func TestIsSourcePermitted(t *testing.T) {
	for _, c := range []struct {
		listed, url string
		want        bool
	}{
		{"'*'", "https://example.com/a/b", true},
		{"'https://example.com/*'", "https://example.com/a/b", false},
		{"'https://example.com/**'", "https://example.com/a/b", true},
		{"'https://Example.com/a/b.git'", "https://example.com/a/b", true},
		{"'ssh://git@example.com/a/b'", "git@example.com:a/b.git", true},
		{"'https://example.com/a/b'", "git@example.com:a/b", false},
		{"'*', '!https://example.com/a/*'", "https://example.com/a/b", false},
		{"'!https://example.com/c/*'", "https://example.com/a/b", true},
	} {
		if got := projectOf(parse("sourceRepos: [" + c.listed + "]")).permitsSource(c.url); got != c.want {
			t.Errorf("%s in %s: got %t, want %t", c.url, c.listed, got, c.want)
		}
	}
}

// pkg/apis/application/v1alpha1/app_project_types.go: IsAppNamespacePermitted.
func TestIsAppNamespacePermitted(t *testing.T) {
	p := projectOf(parse("sourceNamespaces: ['team-*', '/^lab[0-9]$/']"))
	p.namespace = "argocd"
	cases := map[string]bool{"argocd": true, "team-a": true, "lab1": true, "lab12": false, "shop": false}
	for namespace, want := range cases {
		if got := p.permitsApplicationIn(namespace); got != want {
			t.Errorf("%s: got %t, want %t", namespace, got, want)
		}
	}
}

// controller/sync.go: SyncAppState. gitops-engine/pkg/sync/sync_context.go: its calls of HasAnnotationOption.
// gitops-engine/pkg/sync/common/types.go: NewHookType and NewHookDeletePolicy.
func TestVocabularies(t *testing.T) {
	const isRead = "is read"
	ofObject := annotations[deployer.ArgoSyncOptions]
	for _, c := range []struct {
		location      vocabulary
		setting, want string
	}{
		{syncOptions, "CreateNamespace=true", isRead},
		{syncOptions, "Validate=true", isRead},
		{syncOptions, "Prune=confirm", isRead},
		{syncOptions, "CreateNameSpace=true", `did you mean "CreateNamespace=true"?`},
		{syncOptions, "ServerSideAply=True", `did you mean "ServerSideApply=true"?`},
		{syncOptions, "Replace: true", `did you mean "Replace=true"?`},
		{syncOptions, "PruneLast", "its value must be one of true, false"},
		{syncOptions, "Replace=true,Validate=false", "give each option as an item of its own"},
		{syncOptions, "Force=true", "it reads that only " + ofObject.where},
		{syncOptions, "ServerSideDiff=true", "it reads that only in the annotation " + compareOptions},
		{syncOptions, "selfHeal=true", ""},
		{ofObject, "Force=true", isRead},
		{ofObject, "CreateNamespace=true", "it reads that only " + syncOptions.where},
		{annotations[compareOptions], "IgnoreExtraneous", isRead},
		{annotations[compareOptions], "IgnoreExtraneous=true", `did you mean "IgnoreExtraneous"?`},
		{annotations[hook.ArgoAnnotation], "Presync", `did you mean "PreSync"?`},
		{annotations[hook.ArgoDeletePolicy], "hook-succeeded", `did you mean "HookSucceeded"?`},
	} {
		got := isRead
		if !c.location.has(c.setting) {
			got = c.location.helpFor(c.setting)
		}
		if got != c.want {
			t.Errorf("%s %s: got %q, want %q", c.setting, c.location.where, got, c.want)
		}
	}
}
