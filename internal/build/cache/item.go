package cache

import (
	"regexp"
	"strings"

	"github.com/slipway-krm/slipway/internal/kube/secret"
)

// Item names something that slipway pull fetches: a chart, or a git repository at a ref.
// Equal items share an entry of the cache. The fields are a manifest's text, and so are not to be trusted.
type Item struct {
	Kind Kind
	// URL is that of a git repository or of a chart repository (http, https or oci), without the chart's name.
	URL string
	// Name is the chart's.
	Name string
	// Version is a chart's version, range, tag or digest, or a git ref. If it is empty, the latest is meant.
	Version string
	// WithoutSubmodules leaves out those of a git repository.
	WithoutSubmodules bool
}

// Kind says which program fetches an item. It is also the name of the cache's folder for such items.
type Kind string

// The kinds.
const (
	HelmChart     Kind = "pulled-charts"
	GitRepository Kind = "pulled-repositories"
)

const ociScheme = "oci://"

// Chart names a chart. The name may be empty if an oci URL ends with it, as an OCIRepository's does.
// A digest is written sha256:HEX, or TAG@sha256:HEX.
func Chart(repositoryURL, name, version string) Item {
	url := strings.TrimRight(repositoryURL, "/")
	if strings.HasPrefix(url, ociScheme) {
		whole := strings.TrimRight(url+"/"+name, "/")
		last := strings.LastIndex(whole, "/")
		url, name = whole[:last], whole[last+1:]
	}
	return Item{Kind: HelmChart, URL: url, Name: name, Version: strings.TrimSpace(version)}
}

// Git names all the files of a repository at a branch, a tag or a commit.
func Git(url, ref string) Item {
	return Item{Kind: GitRepository, URL: strings.TrimRight(url, "/"), Version: ref}
}

// IsOCI reports whether a chart comes from a registry.
func (i Item) IsOCI() bool { return strings.HasPrefix(i.URL, ociScheme) }

// String describes the item for a reader, without any password in its URL.
func (i Item) String() string {
	url := WithoutCredentials(i.URL)
	switch {
	case i.Kind == HelmChart:
		return "chart " + strings.TrimSpace(i.Name+" "+i.Version) + " from " + url
	case i.Version == "":
		return "repository " + url
	}
	return "repository " + url + " at " + i.Version
}

// WithoutCredentials takes the user and the password out of each http URL in a text. A token may stand for either.
// In an address of any other form, the password is masked.
func WithoutCredentials(text string) string {
	if !strings.Contains(text, "@") {
		return text
	}
	return regexp.MustCompile(`(?i)((?:https?|oci)://)[^/\s]*@`).ReplaceAllString(secret.Masker{}.Mask(text), "$1")
}
