package pull

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/Masterminds/semver/v3"
	"oras.land/oras-go/v2/registry"

	"github.com/slipway-krm/slipway/internal/build/cache"
)

// helm fetches charts. It is safe for concurrent use.
type helm struct {
	listOnce sync.Once
	added    []*addedRepository
}

// addedRepository is a repository from "helm repo add".
// Helm uses its credentials and certificates only when a chart is asked for by the repository's name.
type addedRepository struct {
	Name string `json:"name"`
	URL  string `json:"url"`

	updateOnce sync.Once
	updateErr  error
}

// fetchChart unpacks a chart into an empty folder.
func (h *helm) fetchChart(ctx context.Context, item cache.Item, folder string) error {
	archive, err := h.downloadChart(ctx, item, filepath.Dir(folder))
	if err != nil {
		return err
	}
	err = unpack(archive, folder, withoutTopFolder)
	if err != nil && item.IsArtifact && unpackTopChart(archive, folder) {
		return nil
	}
	if err == nil && !hasChart(folder) {
		return errors.New("its archive has no Chart.yaml")
	}
	return err
}

// unpackTopChart unpacks the archive again, for an artifact that was made from within a chart's folder.
// It reports whether the archive has a Chart.yaml at its top.
func unpackTopChart(archive, folder string) bool {
	return os.RemoveAll(folder) == nil && unpack(archive, folder, asPacked) == nil && hasChart(folder)
}

func hasChart(folder string) bool {
	_, err := os.Stat(filepath.Join(folder, "Chart.yaml"))
	return err == nil
}

// downloadChart saves a chart's archive in a folder, and returns its path. It usually runs helm. It asks the
// registry directly for an artifact, and for any tag but a plain version, since Helm does not see such tags.
func (h *helm) downloadChart(ctx context.Context, item cache.Item, folder string) (archive string, err error) {
	artifact := cache.Artifact(item.URL+"/"+item.Name, item.Version)
	if item.IsArtifact {
		artifact.Selector = item.Selector
		return downloadLayer(ctx, artifact, folder)
	}
	_, err = semver.NewConstraint(item.Version)
	isRange := err == nil
	mayBeOtherTag := !isRange || strings.HasPrefix(item.Version, "v")
	if item.IsOCI() && mayBeOtherTag && (registry.Reference{Reference: item.Version}).ValidateReferenceAsTag() == nil {
		artifact.MediaType = cache.ChartLayer
		archive, err = downloadLayer(ctx, artifact, folder)
		// Without such a tag, Helm reads v1.0.0 as 1.0.0, and latest as the highest version.
		if err == nil || !isRange && item.Version != "latest" {
			return archive, err
		}
	}
	return h.pull(ctx, item, filepath.Join(folder, "downloads"))
}

// pull runs "helm pull" into a new folder.
func (h *helm) pull(ctx context.Context, item cache.Item, downloads string) (archive string, err error) {
	source, err := h.argumentsFor(ctx, item)
	if err != nil {
		return "", err
	}
	if err := os.Mkdir(downloads, 0o777); err != nil {
		return "", err
	}
	pull := []string{"pull", "--destination=" + downloads}
	_, err = runProgram(ctx, nil, "helm", slices.Concat(pull, source)...)
	if err != nil && isLocalRegistry(item) && strings.Contains(err.Error(), "HTTP response to HTTPS client") {
		_, err = runProgram(ctx, nil, "helm", slices.Concat(pull, []string{"--plain-http"}, source)...)
	}
	if err != nil {
		return "", err
	}
	archives, err := os.ReadDir(downloads)
	if err != nil || len(archives) != 1 {
		return "", errors.New("helm did not write one archive")
	}
	return filepath.Join(downloads, archives[0].Name()), nil
}

// argumentsFor returns the arguments that name a chart to "helm pull".
// Text from a manifest comes only after = or --, so it cannot become an option.
func (h *helm) argumentsFor(ctx context.Context, item cache.Item) ([]string, error) {
	if !filepath.IsLocal(item.Name) || strings.HasPrefix(item.Name, "-") {
		return nil, errors.New("that is not a chart's name")
	}
	version := "--version=" + item.Version
	if item.IsOCI() {
		reference := item.URL + "/" + item.Name
		if _, digest, pinned := strings.Cut(item.Version, "sha256:"); pinned {
			return []string{"--", reference + "@sha256:" + digest}, nil
		}
		if item.Version == "latest" { // Helm knows only the tags that are versions
			return []string{"--", reference}, nil
		}
		return []string{version, "--", reference}, nil
	}
	alias, isAlias := aliasIn(item.URL)
	if !isAlias && !strings.HasPrefix(item.URL, "https://") && !strings.HasPrefix(item.URL, "http://") {
		return nil, errors.New("a chart repository's URL starts with https://, http:// or oci://")
	}
	for _, added := range h.addedRepositories(ctx) {
		if added.Name == alias || strings.TrimRight(added.URL, "/") == item.URL {
			return []string{version, "--", added.Name + "/" + item.Name}, added.update(ctx)
		}
	}
	if isAlias {
		return nil, fmt.Errorf("helm has no repository named %q; add it with helm repo add", alias)
	}
	return []string{"--repo=" + item.URL, version, "--", item.Name}, nil
}

// aliasIn parses "@name" and "alias:name", with which a chart's dependency names an added repository.
func aliasIn(repository string) (name string, isAlias bool) {
	for _, prefix := range []string{"@", "alias:"} {
		if name, ok := strings.CutPrefix(repository, prefix); ok {
			return name, true
		}
	}
	return "", false
}

func (h *helm) addedRepositories(ctx context.Context) []*addedRepository {
	h.listOnce.Do(func() {
		// Helm 3 fails if there are no repositories. Any other failure happens again in the pull itself.
		listed, _ := runProgram(ctx, nil, "helm", "repo", "list", "--output=json")
		_ = json.Unmarshal(listed, &h.added)
	})
	return h.added
}

// update refreshes helm's copy of the index, which may be too old to have the wanted version.
func (a *addedRepository) update(ctx context.Context) error {
	a.updateOnce.Do(func() { _, a.updateErr = runProgram(ctx, nil, "helm", "repo", "update", "--", a.Name) })
	return a.updateErr
}

// isLocalRegistry reports whether an item's registry is on this machine. Only such a registry may lack TLS.
func isLocalRegistry(item cache.Item) bool {
	address, err := url.Parse(item.URL)
	return err == nil && item.IsOCI() && isLoopback(address)
}
