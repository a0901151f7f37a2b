// Package image splits container image references without validating them,
// so that a placeholder in a tag does not hide the name.
package image

import (
	"cmp"
	"strings"

	"github.com/distribution/reference"
)

// Reference is NAME[:TAG][@DIGEST], with each part as it is written.
type Reference struct{ Name, Tag, Digest string }

// Split splits any text into the parts of a reference. It never fails.
func Split(text string) Reference {
	var r Reference
	r.Name, r.Digest, _ = strings.Cut(text, "@")
	// The tag starts at the first colon of the last path element, outside ${NAME:-default}.
	colon := -1
	depth := 0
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

// With applies a change as an entry of kustomize's images does: a new tag or digest replaces both old ones.
func (r Reference) With(change Reference) Reference {
	r.Name = cmp.Or(change.Name, r.Name)
	if change.Tag != "" || change.Digest != "" {
		r.Tag = change.Tag
		r.Digest = change.Digest
	}
	return r
}

// Normalize returns a name in full: nginx is docker.io/library/nginx. An invalid name is returned unchanged.
func Normalize(name string) string {
	if named, err := reference.ParseNormalizedNamed(name); err == nil {
		return named.Name()
	}
	return name
}

// Check returns an error if a container runtime would not accept the reference.
func Check(text string) error {
	_, err := reference.ParseNormalizedNamed(text)
	return err
}

// Qualify is like Normalize, but does not validate the name. It is faster, and allows a placeholder in the path.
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

// isHost reports whether the first element of a name is a registry, and not a user of Docker Hub.
// Container runtimes decide this in the same way.
func isHost(first string) bool {
	return first != "." && strings.ContainsAny(first, ".:") || first == "localhost"
}
