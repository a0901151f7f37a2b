package gitops

import (
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/lazy"
)

var (
	// beforePath matches a URL up to its path, and captures the host. It knows scheme://user@host:port and git's short
	// form for ssh, user@host:, in which some users leave out the colon.
	beforePath = lazy.Regexp(`^(?:[a-z+]+://(?:[^/]*@)?([^/:]*)(?::\d*)?|(?:[^/:]*@)?([^/:]*):|[^/:]*@)`)
	// optionalSegments are the path segments that some hosts put into only one of the https and ssh addresses.
	optionalSegments = []string{"", "v3", "_git", "scm"}
)

// normalizeURL returns the same text for the https and the ssh address of a repository.
func normalizeURL(url string) string {
	url, _, _ = strings.Cut(url, "?")
	url = beforePath().ReplaceAllString(strings.ToLower(strings.TrimSpace(url)), "$1$2/")
	parts := slices.DeleteFunc(strings.Split(url, "/"), func(part string) bool {
		return slices.Contains(optionalSegments, part)
	})
	return strings.TrimSuffix(strings.TrimPrefix(strings.Join(parts, "/"), "ssh."), ".git")
}
