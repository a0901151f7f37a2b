package flux

import (
	"bytes"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/kube/hook"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

func isHook(body []byte) bool { return hookIn(body) != nil }

// hookIn returns the Helm hook that a document is, or nil.
func hookIn(body []byte) *hook.Hook {
	if !bytes.Contains(body, []byte(hook.Annotation)) {
		return nil
	}
	if objects := objectsIn(body); len(objects) == 1 {
		return hook.Of(objects[0])
	}
	return nil
}

// isDisabledHook reports whether a document is a hook that the release never runs, or skips during an install.
func (r *releaseBuilder) isDisabledHook(body []byte) bool {
	h := hookIn(body)
	if h == nil {
		return false
	}
	isOfInstall := h.At(hook.PreInstall) || h.At(hook.PostInstall)
	return isOfInstall && !r.runsHooksAt(hook.PreInstall) || !slices.ContainsFunc(h.Events, r.runsHooksAt)
}

func (r *releaseBuilder) runsHooksAt(event string) bool {
	if strings.HasPrefix(event, "test") {
		return yamlnode.IsTrue(r.Spec("test", "enable"))
	}
	_, action, _ := strings.Cut(event, "-")
	if action == "delete" {
		action = "uninstall"
	}
	return !yamlnode.IsTrue(r.Spec(action, "disableHooks"))
}
