package hook

import (
	"testing"

	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// Each test names the files and functions that it follows, below gitops-engine/pkg/sync in Argo CD 3.6.

const (
	own        = ArgoAnnotation + ": "
	helms      = Annotation + ": "
	ownPolicy  = ArgoDeletePolicy + ": "
	helmPolicy = "helm.sh/hook-delete-policy: "
	wave       = ArgoWave + ": "
	weight     = "helm.sh/hook-weight: "
)

func syncWith(annotations string) Sync {
	text := "{apiVersion: batch/v1, kind: Job, metadata: {name: a, annotations: {" + annotations + "}}}"
	return SyncOf(manifest.NewBatch(yamltext.NewText("", []byte(text))).Objects()[0])
}

// hook/hook.go: IsHook, Skip and Types. hook/helm/hook.go: IsHook. hook/helm/type.go: Types. sync_phase.go: syncPhases.
// ignore/ignore.go: Ignore, but for the hooks of a deletion, which the controller runs itself.
func TestSyncPhases(t *testing.T) {
	type result struct {
		phase                        string
		isHook, isSkipped, isIgnored bool
	}
	for annotations, want := range map[string]result{
		"":                                    {phase: "Sync"},
		helms + "crd-install":                 {phase: "Sync"},
		own + "'PostSync, PreSync'":           {phase: "PreSync", isHook: true},
		helms + "pre-upgrade":                 {phase: "PreSync", isHook: true},
		helms + "'test,post-install'":         {phase: "PostSync", isHook: true},
		own + "Sync," + helms + "pre-install": {phase: "Sync", isHook: true},
		own + "sync," + helms + "pre-install": {phase: "PreSync", isHook: true},
		own + "Skip," + helms + "pre-install": {isSkipped: true},
		own + "'Skip,Sync'":                   {phase: "Sync", isHook: true},
		own + "PreDelete":                     {isHook: true},
		helms + "post-delete":                 {isHook: true},
		helms + "test":                        {isHook: true, isIgnored: true},
		helms + "Pre-Install":                 {isHook: true, isIgnored: true},
	} {
		s := syncWith(annotations)
		if got := (result{s.Phase(), s.IsHook, s.IsSkipped, s.IsIgnored}); got != want {
			t.Errorf("%s: got %+v, want %+v", annotations, got, want)
		}
	}
}

// hook/delete_policy.go: DeletePolicies.
func TestDeletePolicies(t *testing.T) {
	for policies, want := range map[string]bool{
		"":                          true,
		ownPolicy + "HookSucceeded": true,
		ownPolicy + "unknown":       true,
		ownPolicy + "HookFailed":    false,
		helmPolicy + "hook-failed":  false,
		ownPolicy + "HookFailed," + helmPolicy + "before-hook-creation": true,
	} {
		if got := syncWith(own + "Sync," + policies).IsRecreated; got != want {
			t.Errorf("%s: got %t, want %t", policies, got, want)
		}
	}
}

// sync_tasks.go: Less. syncwaves/waves.go: Wave.
func TestFollows(t *testing.T) {
	for _, c := range []struct {
		one, other string
		want       bool
	}{
		{wave + "'-9'", helms + "pre-install," + wave + "'9'", true},
		{"", own + "Sync", false},
		{"", own + "Sync," + wave + "'-1'", true},
		{wave + "'9'", own + "PostSync", false},
		{weight + "'2'", own + "Sync," + weight + "'1'", true},
		{weight + "'2'," + wave + "'1'", own + "Sync," + weight + "'1'", false},
		{weight + "'2'," + wave + "first", own + "Sync," + weight + "'1'", true},
		{own + "PostDelete", own + "PostSync", true},
	} {
		if got := syncWith(c.one).Follows(syncWith(c.other)); got != c.want {
			t.Errorf("{%s} after {%s}: got %t, want %t", c.one, c.other, got, c.want)
		}
	}
}
