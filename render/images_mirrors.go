package render

import (
	"strings"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/kube/image"
)

// everyRegistry is the From of a Registry that matches all images that no other Registry does.
const everyRegistry = "*"

// mirrors is an index of Config.Registries.
type mirrors struct {
	// targets maps each normalized old prefix, or everyRegistry, to the new prefix as written.
	targets map[string]string
	// isTarget contains the normalized new prefixes.
	isTarget map[string]bool
}

func newMirrors(registries []Registry) mirrors {
	m := mirrors{targets: map[string]string{}, isTarget: map[string]bool{}}
	for _, registry := range registries {
		if from := fullPrefix(registry.From); m.targets[from] == "" {
			m.targets[from] = strings.TrimSuffix(registry.To, "/")
		}
		m.isTarget[fullPrefix(registry.To)] = true
	}
	return m
}

// fullPrefix normalizes a registry or a repository prefix in the same way as an image's name.
func fullPrefix(prefix string) string {
	return strings.TrimSuffix(image.Normalize(strings.TrimSuffix(prefix, "/")+"/a/b"), "/a/b")
}

func (m mirrors) isEmpty() bool { return len(m.targets) == 0 }

// longestPrefix returns the longest prefix of a normalized name that is a Registry's From or To, or "".
func (m mirrors) longestPrefix(full string) string {
	for end := len(full); end > 0; end = strings.LastIndexByte(full[:end], '/') {
		if prefix := full[:end]; prefix != everyRegistry && m.targets[prefix] != "" || m.isTarget[prefix] {
			return prefix
		}
	}
	return ""
}

// move returns the name in its mirror, chosen by the longest prefix. A name that is already in a mirror is unchanged.
func (m mirrors) move(name, full string) string {
	if m.isEmpty() {
		return name
	}
	prefix := m.longestPrefix(full)
	if target := m.targets[prefix]; target != "" {
		return target + full[len(prefix):]
	}
	host, path, _ := strings.Cut(full, "/")
	target := m.targets[everyRegistry]
	if target != "" && prefix == "" && path != "" && literalHost().MatchString(host) {
		// The host becomes part of the path, which allows no colon and no capital letter.
		return target + "/" + strings.ToLower(strings.ReplaceAll(host, ":", "-")) + "/" + path
	}
	return name
}

var literalHost = lazy.Regexp(`^(localhost|[\w-]+(\.[\w-]+)+|[\w.-]+:\d+)$`)

// misses reports whether a name is in no mirror although every image was to be mirrored.
func (m mirrors) misses(full string) bool {
	return m.targets[everyRegistry] != "" && m.longestPrefix(full) == ""
}
