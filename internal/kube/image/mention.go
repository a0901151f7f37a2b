package image

import (
	"iter"
	"path"
	"slices"
	"strconv"
	"strings"
)

// Mention is a word of free text that may name an image or a registry.
type Mention struct {
	Reference
	// Likely is set if the word's form or its label shows that it is an image or a registry.
	// Any other word has a host, and is an image only if the caller knows that host to be a registry.
	Likely bool
	// IsRegistry is set if the word is only a host.
	IsRegistry bool
}

// Mentions yields the words of a text that may name an image. The label is what
// the text is called, such as its key. Within the text, each word labels the next.
func Mentions(label, text string) iter.Seq[Mention] {
	return func(yield func(Mention) bool) {
		for _, name := range inSettings(text) {
			if !yield(Mention{Reference: Split(name), Likely: true}) {
				return
			}
		}
		if !strings.ContainsAny(text, "/:.") && !hasSuffixFold(label, "image") {
			return
		}
		isAlone := !strings.ContainsAny(text, " \n")
		for word := range strings.FieldsFuncSeq(text, isSeparator) {
			if mention, ok := mentionIn(label, word, isAlone); ok && !yield(mention) {
				return
			}
			label = strings.TrimSuffix(word, ":")
		}
	}
}

func isSeparator(r rune) bool {
	isAlphanumeric := r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9'
	return !isAlphanumeric && !strings.ContainsRune("._-:/@", r)
}

func mentionIn(label, word string, isAlone bool) (_ Mention, ok bool) {
	scheme, address, isURL := strings.Cut(word, "://")
	if isURL && scheme != "oci" && scheme != "docker" {
		return Mention{}, false
	}
	if isURL {
		word = address
	}
	word = strings.TrimRight(strings.TrimPrefix(word, "-"), ".:/@")
	if word == "" || word[0] == '-' || word[0] == '/' || IsPicture(word) {
		return Mention{}, false
	}
	r := Split(word)
	host, _, hasPath := strings.Cut(r.Name, "/")
	calledImage := isURL || containsFold(label, "image")
	switch {
	case isHost(host) && hasPath:
		likely := calledImage || containsFold(label, "registry") || isWellKnown(host) || r.isVersioned()
		return Mention{Reference: r, Likely: likely}, true
	case isHost(host):
		// What looks like a tag here is a port.
		likely := isWellKnown(host) || hasSuffixFold(label, "registry")
		return Mention{Reference: Reference{Name: word}, IsRegistry: true, Likely: likely}, true
	case hasPath && r.isVersioned(), calledImage && (hasPath || r.Tag != "" || r.Digest != ""):
		return Mention{Reference: r, Likely: true}, true
	case r.isVersioned() && isAlone && r.Name[0] >= 'a':
		return Mention{Reference: r, Likely: true}, true
	}
	return Mention{Reference: r, Likely: true}, isAlone && hasSuffixFold(label, "image") && !isSwitch(word)
}

// lowestPort is the lowest number that is read as a port, as in redis:6379, and not as a tag, as in redis:7.
const lowestPort = 50

// isVersioned reports whether the reference ends in something that can only be a version.
// Other text after a colon may be a port, a taint's effect or a part of a role's name.
func (r Reference) isVersioned() bool {
	if r.Name == "" {
		return false
	}
	if number, err := strconv.Atoi(r.Tag); err == nil && r.Digest == "" {
		return number < lowestPort || isHost(path.Dir(r.Name)) || strings.Count(r.Name, "/") > 1
	}
	version := strings.TrimPrefix(r.Tag, "v")
	startsWithDigit := version != "" && version[0] >= '0' && version[0] <= '9'
	return strings.HasPrefix(r.Digest, "sha256:") || r.Tag == "latest" || startsWithDigit
}

// isWellKnown reports whether a host is a public registry, or a registry of one of the large clouds.
func isWellKnown(host string) bool {
	within := func(domain string) bool { return host == domain || strings.HasSuffix(host, "."+domain) }
	return strings.Contains(host, ".dkr.ecr.") || slices.ContainsFunc(registries, within)
}

var registries = []string{
	"docker.io", "quay.io", "ghcr.io", "gcr.io", "registry.k8s.io", "pkg.dev", "public.ecr.aws",
	"mcr.microsoft.com", "azurecr.io", "nvcr.io", "registry.redhat.io", "registry.access.redhat.com",
	"registry.gitlab.com", "docker.elastic.co", "cgr.dev", "lscr.io",
}

// IsPicture reports whether a text is the name of a picture file, such as logo.png.
func IsPicture(text string) bool {
	return slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".ico"}, path.Ext(text))
}

func containsFold(text, word string) bool { return strings.Contains(strings.ToLower(text), word) }

func hasSuffixFold(text, suffix string) bool {
	return len(text) >= len(suffix) && strings.EqualFold(text[len(text)-len(suffix):], suffix)
}
