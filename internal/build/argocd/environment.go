package argocd

import (
	"cmp"
	"os"
	"strings"

	"github.com/slipway-krm/slipway/internal/build/cache"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// stubRevision is used in place of the commit's hash. It is constant, so that a diff shows only what the files change.
const stubRevision = "abcdef0123456789abcdef0123456789abcdef01"

// expand substitutes the variables of Argo CD's build environment.
// Any other variable becomes empty, unless Flux may still substitute it.
func (s *source) expand(text string) string {
	if !strings.Contains(text, "$") {
		return text
	}
	environment := map[string]string{
		"$":                                 "$",
		"ARGOCD_APP_NAME":                   s.Name(),
		"ARGOCD_APP_NAMESPACE":              s.namespace(),
		"ARGOCD_APP_PROJECT_NAME":           yamlnode.Text(s.Spec("project")),
		"ARGOCD_APP_REVISION":               stubRevision,
		"ARGOCD_APP_REVISION_SHORT":         stubRevision[:7],
		"ARGOCD_APP_REVISION_SHORT_8":       stubRevision[:8],
		"ARGOCD_APP_SOURCE_REPO_URL":        cache.WithoutCredentials(s.text("repoURL")),
		"ARGOCD_APP_SOURCE_PATH":            s.text("path"),
		"ARGOCD_APP_SOURCE_TARGET_REVISION": s.text("targetRevision"),
	}
	return os.Expand(text, func(name string) string {
		if s.Unit.HasPlaceholders {
			return cmp.Or(environment[name], "${"+name+"}")
		}
		return environment[name]
	})
}
