package cache

import (
	"cmp"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/kube/secret"
)

// Item names something that slipway pull fetches: a chart, a git repository at a ref, an OCI artifact or a single file.
// Equal items share an entry of the cache. The fields are a manifest's text, and so are not to be trusted.
type Item struct {
	Kind Kind
	// URL is the address of a repository, an artifact or a file.
	// For a chart it is the chart repository's (http, https or oci), without the chart's name.
	URL string
	// Name is the chart's name.
	Name string
	// Version is a chart's version or range, a tag, a digest or a git ref. If it is empty, the latest is meant.
	Version string
	// WithoutSubmodules leaves out a git repository's submodules.
	WithoutSubmodules bool
	Selector
	// OrFile is a URL that may name either this repository or a single file. Only its server knows which.
	// If git fails, the file is fetched as an item of its own.
	OrFile string
}

// Selector says how to choose a tag of a repository or an artifact, and an artifact's layer.
type Selector struct {
	// IsRange means that the version is a semver range, and selects the highest tag in it.
	IsRange bool
	// TakesShortTags counts tags such as v1 and v1.2 as versions in a range. Argo CD does, and Flux does not.
	TakesShortTags bool
	// TagFilter is a regular expression that the tags of an artifact's range must match, as Flux's semverFilter is.
	TagFilter string
	// MediaType chooses an artifact's layer, as Flux's layerSelector does. Without one, the first layer is meant.
	MediaType string
	// IsArtifact means that a chart is chosen by the rules for artifacts, as with an OCIRepository, and not by Helm's.
	IsArtifact bool
}

// ChartLayer is the media type of a chart's archive in a registry.
const ChartLayer = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"

// Kind says how an item is fetched. It is also the name of the cache's folder for such items.
type Kind string

// The kinds.
const (
	HelmChart     Kind = "pulled-charts"
	GitRepository Kind = "pulled-repositories"
	OCIArtifact   Kind = "pulled-artifacts"
	SingleFile    Kind = "pulled-files"
)

var kinds = []Kind{HelmChart, GitRepository, OCIArtifact, SingleFile}

// FileName is the name that a single file has in its entry.
const FileName = "pulled-file"

// These start the full name of a git ref. Git takes a bare name for a tag first, even if a branch has it too.
const (
	BranchPrefix = "refs/heads/"
	TagPrefix    = "refs/tags/"
)

const ociScheme = "oci://"

// Chart names a chart as Helm chooses it. The name may be empty if an oci URL ends with it.
// A digest is written sha256:HEX, or TAG@sha256:HEX.
func Chart(repositoryURL, name, version string) Item {
	url := strings.TrimRight(repositoryURL, "/")
	if strings.HasPrefix(url, ociScheme) {
		whole := strings.TrimRight(url+"/"+name, "/")
		last := strings.LastIndex(whole, "/")
		url = whole[:last]
		name = whole[last+1:]
	}
	return Item{Kind: HelmChart, URL: url, Name: name, Version: strings.TrimSpace(version)}
}

// ChartInArtifact names the chart that an artifact holds.
func ChartInArtifact(artifact Item) Item {
	chart := Chart(artifact.URL, "", artifact.Version)
	chart.Selector = artifact.Selector
	chart.IsArtifact = true
	return chart
}

// legacy returns the item under which earlier versions of Slipway, which let Helm choose, kept an artifact's chart.
// There is none where Helm would choose differently: it has no tag filter, and takes latest for the highest version.
func (i Item) legacy() (_ Item, has bool) {
	has = i.IsArtifact && i.TagFilter == "" && i.Version != "latest"
	return Chart(i.URL, i.Name, i.Version), has
}

// Git names all the files of a repository at a branch, a tag, a commit or a full ref, such as refs/heads/main.
// An empty ref means HEAD.
func Git(url, ref string) Item {
	return Item{Kind: GitRepository, URL: strings.TrimRight(url, "/"), Version: ref}
}

// GitRange names all the files of a repository at its highest tag in a semver range.
func GitRange(url, semverRange string) Item { return Git(url, semverRange).asRange() }

// Artifact names the files in an OCI artifact's layer. The version is a tag, a digest, or empty for the tag latest.
func Artifact(url, version string) Item {
	return Item{
		Kind:    OCIArtifact,
		URL:     strings.TrimRight(url, "/"),
		Version: cmp.Or(strings.TrimSpace(version), "latest"),
	}
}

// ArtifactRange names the files of the OCI artifact with the highest tag in a semver range.
func ArtifactRange(url, semverRange string) Item { return Artifact(url, semverRange).asRange() }

// File names what an http or https URL serves. Its entry holds the content under FileName.
func File(url string) Item { return Item{Kind: SingleFile, URL: url} }

func (i Item) asRange() Item {
	i.IsRange = true
	return i
}

// IsOCI reports whether a chart comes from a registry.
func (i Item) IsOCI() bool { return strings.HasPrefix(i.URL, ociScheme) }

// ShortVersion returns the version for a reader, without the refs/heads/ of a branch or the refs/tags/ of a tag.
func (i Item) ShortVersion() string {
	if branch, isBranch := strings.CutPrefix(i.Version, BranchPrefix); isBranch {
		return branch
	}
	return strings.TrimPrefix(i.Version, TagPrefix)
}

// String describes the item for a reader, without any secret in its URL.
func (i Item) String() string {
	url := Redacted(i.URL)
	at := ""
	if i.Version != "" {
		at = " at " + i.ShortVersion()
	}
	switch i.Kind {
	case HelmChart:
		chart := "chart " + strings.TrimSpace(i.Name+" "+i.Version)
		if i.TagFilter != "" {
			chart += " with a tag like " + i.TagFilter
		}
		return chart + " from " + url
	case OCIArtifact:
		return "artifact " + url + at
	case SingleFile:
		return "file " + url
	default:
		return "repository " + url + at
	}
}

// Redacted returns a URL as it may be shown: without credentials,
// and with its query masked, since any part of a query may be a token.
func Redacted(url string) string {
	url = WithoutCredentials(url)
	if address, query, _ := strings.Cut(url, "?"); query != "" {
		return address + "?" + secret.Masked
	}
	return url
}

// httpCredentials matches the scheme of a URL, and the user and password that follow it.
var httpCredentials = lazy.Regexp(`(?i)((?:https?|oci)://)[^/\s]*@`)

// WithoutCredentials removes the user and the password from each http or oci URL in a text, since either may be
// a token. In an address of any other form, the password is masked.
func WithoutCredentials(text string) string {
	if !strings.Contains(text, "@") {
		return text
	}
	return httpCredentials().ReplaceAllString(secret.Masker{}.Mask(text), "$1")
}
