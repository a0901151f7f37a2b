package render

import (
	"strings"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/kube/image"
)

// everyRegistry is the From of a Registry that takes what no other does.
const everyRegistry = "*"

// mirrors are the registries setting.
type mirrors struct {
	// targets has each new prefix as it was typed, by the old one spelt in full or by everyRegistry.
	targets map[string]string
	// isTarget has the new prefixes spelt in full.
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

// fullPrefix spells a registry or a repository prefix as normalised names do.
func fullPrefix(prefix string) string {
	return strings.TrimSuffix(image.Normalize(strings.TrimSuffix(prefix, "/")+"/a/b"), "/a/b")
}

func (m mirrors) isEmpty() bool { return len(m.targets) == 0 }

// longestPrefix is the longest start of a full name that a registry moves from or to, or "".
func (m mirrors) longestPrefix(full string) string {
	for end := len(full); end > 0; end = strings.LastIndexByte(full[:end], '/') {
		if prefix := full[:end]; prefix != everyRegistry && m.targets[prefix] != "" || m.isTarget[prefix] {
			return prefix
		}
	}
	return ""
}

// move gives a name its place in the registry with the longest prefix. What is already in a mirror stays.
func (m mirrors) move(name, full string) string {
	if m.isEmpty() {
		return name
	}
	prefix := m.longestPrefix(full)
	if target := m.targets[prefix]; target != "" {
		return target + full[len(prefix):]
	}
	host, path, _ := strings.Cut(full, "/")
	if target := m.targets[everyRegistry]; target != "" && prefix == "" && path != "" && literalHost().MatchString(host) {
		// A path can hold no colon and no capital.
		return target + "/" + strings.ToLower(strings.ReplaceAll(host, ":", "-")) + "/" + path
	}
	return name
}

var literalHost = lazy.Regexp(`^(localhost|[\w-]+(\.[\w-]+)+|[\w.-]+:\d+)$`)

// misses reports whether every image was to be mirrored, and this result of move is in no mirror.
func (m mirrors) misses(full string) bool {
	return m.targets[everyRegistry] != "" && m.longestPrefix(full) == ""
}
