// Package image takes container image references apart without judging them,
// so that a placeholder in a tag does not hide the name.
package image

import (
	"cmp"
	"strings"

	"github.com/distribution/reference"
)

// Reference is NAME[:TAG][@DIGEST], each part as it was typed.
type Reference struct{ Name, Tag, Digest string }

// Split never fails.
func Split(text string) Reference {
	var r Reference
	r.Name, r.Digest, _ = strings.Cut(text, "@")
	// The tag starts at the first colon of the last path element, outside ${NAME:-default}.
	colon, depth := -1, 0
	for i, c := range r.Name {
		switch {
		case c == '{':
			depth++
		case c == '}':
			depth--
		case depth > 0:
		case c == '/':
			colon = -1
		case c == ':' && colon < 0:
			colon = i
		}
	}
	if colon >= 0 {
		r.Name, r.Tag = r.Name[:colon], r.Name[colon+1:]
	}
	return r
}

func (r Reference) String() string {
	text := r.Name
	if r.Tag != "" {
		text += ":" + r.Tag
	}
	if r.Digest != "" {
		text += "@" + r.Digest
	}
	return text
}

// With is what an entry of kustomize's images makes of the reference. A new tag or digest replaces both old ones.
func (r Reference) With(change Reference) Reference {
	r.Name = cmp.Or(change.Name, r.Name)
	if change.Tag != "" || change.Digest != "" {
		r.Tag, r.Digest = change.Tag, change.Digest
	}
	return r
}

// Normalize spells a name in full: nginx is docker.io/library/nginx. What is no name stays as it is.
func Normalize(name string) string {
	if named, err := reference.ParseNormalizedNamed(name); err == nil {
		return named.Name()
	}
	return name
}

// Check says why a runtime would not accept the reference, if it would not.
func Check(text string) error {
	_, err := reference.ParseNormalizedNamed(text)
	return err
}

// Qualify is Normalize without the check, so it is quick and lets the path hold a placeholder.
func Qualify(name string) string {
	host, path, hasPath := strings.Cut(name, "/")
	switch {
	case !hasPath || !isHost(host):
		path = name
	case host != dockerHub && host != "index."+dockerHub:
		return name
	}
	if !strings.Contains(path, "/") {
		path = "library/" + path
	}
	return dockerHub + "/" + path
}

const dockerHub = "docker.io"

// HasHost reports whether a name starts with its registry.
func HasHost(name string) bool {
	first, _, hasPath := strings.Cut(name, "/")
	return hasPath && isHost(first)
}

// isHost tells a registry from the first part of a path on Docker Hub, as runtimes do.
func isHost(first string) bool {
	return first != "." && strings.ContainsAny(first, ".:") || first == "localhost"
}
