package pull

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/slipway-krm/slipway/internal/build/cache"
	"github.com/slipway-krm/slipway/internal/build/unit"
)

func archiveOf(t *testing.T, contents map[string]string) []byte {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	for name, text := range contents {
		check(t, archive.WriteHeader(&tar.Header{Name: name, Size: int64(len(text)), Mode: 0o644}))
		_, err := archive.Write([]byte(text))
		check(t, err)
	}
	check(t, errors.Join(archive.Close(), zipped.Close()))
	return packed.Bytes()
}

// archiveWith has entries without content. It stops short after one that claims to have some.
func archiveWith(t *testing.T, headers ...*tar.Header) []byte {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	for _, header := range headers {
		check(t, archive.WriteHeader(header))
	}
	check(t, zipped.Close())
	return packed.Bytes()
}

func digestOf(content []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(content)) }

// site is a chart repository and a registry, with the chart web in two versions.
type site struct {
	pages map[string][]byte
	// digests contains the digests of the registry's manifests, by version.
	digests map[string]string
}

// emptySite also hides the user's settings and logins.
func emptySite(t *testing.T) *site {
	variables := []string{"HOME", "HELM_CACHE_HOME", "HELM_CONFIG_HOME", "HELM_DATA_HOME", "DOCKER_CONFIG"}
	for _, variable := range variables {
		t.Setenv(variable, t.TempDir())
	}
	t.Setenv("HELM_REGISTRY_CONFIG", "")
	check(t, os.Unsetenv("HELM_REGISTRY_CONFIG"))
	return &site{pages: map[string][]byte{}, digests: map[string]string{}}
}

func newSite(t *testing.T) *site {
	if _, err := exec.LookPath("helm"); err != nil {
		t.Skip("needs helm")
	}
	s := emptySite(t)
	index := "apiVersion: v1\nentries:\n  web:\n"
	for _, version := range []string{"1.0.0", "1.1.0"} {
		metadata := fmt.Sprintf(`{"apiVersion": "v2", "name": "web", "version": %q}`, version)
		archive := archiveOf(t, map[string]string{"web/Chart.yaml": metadata})
		index += fmt.Sprintf("  - {apiVersion: v2, name: web, version: %s, urls: [web-%[1]s.tgz]}\n", version)
		s.pages["/web-"+version+".tgz"] = archive
		manifest := fmt.Appendf(nil, `{"schemaVersion": 2, "mediaType": %q, "config": %s, "layers": [%s]}`,
			manifestType,
			s.addBlob("application/vnd.cncf.helm.config.v1+json", []byte(metadata)),
			s.addBlob("application/vnd.cncf.helm.chart.content.v1.tar+gzip", archive))
		s.digests[version] = digestOf(manifest)
		s.pages["/v2/charts/web/manifests/"+version] = manifest
		s.pages["/v2/charts/web/manifests/"+digestOf(manifest)] = manifest
	}
	s.pages["/index.yaml"] = []byte(index)
	s.pages["/v2/charts/web/tags/list"] = []byte(`{"tags": ["1.0.0", "1.1.0"]}`)
	return s
}

const manifestType = "application/vnd.oci.image.manifest.v1+json"

func (s *site) addManifest(tag string, layers ...string) {
	const format = `{"schemaVersion": 2, "mediaType": %q, "layers": [%s]}`
	manifest := fmt.Appendf(nil, format, manifestType, strings.Join(layers, ", "))
	s.digests[tag] = digestOf(manifest)
	s.pages["/v2/charts/web/manifests/"+tag] = manifest
	s.pages["/v2/charts/web/manifests/"+digestOf(manifest)] = manifest
}

func (s *site) addBlob(mediaType string, content []byte) (descriptor string) {
	s.pages["/v2/charts/web/blobs/"+digestOf(content)] = content
	return fmt.Sprintf(`{"mediaType": %q, "digest": %q, "size": %d}`, mediaType, digestOf(content), len(content))
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	page, found := s.pages[r.URL.Path]
	if !found {
		http.NotFound(w, r)
		return
	}
	if strings.Contains(r.URL.Path, "/manifests/") {
		w.Header().Set("Content-Type", manifestType)
	}
	claimed := digestOf(page)
	if asked := path.Base(r.URL.Path); strings.HasPrefix(asked, "sha256:") {
		claimed = asked // so that only the content can show a forgery
	}
	w.Header().Set("Docker-Content-Digest", claimed)
	w.Header().Set("Content-Length", fmt.Sprint(len(page)))
	_, _ = w.Write(page)
}

func serve(t *testing.T, handler http.Handler) (url string) {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func jobFor(t *testing.T, items ...cache.Item) Job {
	build := func() ([]*unit.Unit, error) { return []*unit.Unit{{Built: unit.Built{RemoteItems: items}}}, nil }
	return Job{Cache: cache.In(t.TempDir()), Build: build}
}

// wantVersions pulls charts, and checks which version each one gets.
func wantVersions(t *testing.T, versions map[cache.Item]string) {
	var items []cache.Item
	for item := range versions {
		items = append(items, item)
	}
	job := jobFor(t, items...)
	result, err := Run(t.Context(), job)
	check(t, errors.Join(append(result.Failures, err)...))
	for item, want := range versions {
		got, err := os.ReadFile(filepath.Join(job.Cache.PathOf(item), "Chart.yaml"))
		if !strings.Contains(string(got), want) {
			t.Errorf("%s: got %s, %v; want version %s", item, got, err, want)
		}
	}
}

func TestChartsComeInTheVersionNamed(t *testing.T) {
	s := newSite(t)
	url := serve(t, s)
	registry := strings.Replace(url, "http", "oci", 1) + "/charts"
	wantVersions(t, map[cache.Item]string{
		cache.Chart(url, "web", "1.0.0"):                          "1.0.0",
		cache.Chart(url, "web", ">=1.0.0 <1.1.0"):                 "1.0.0",
		cache.Chart(url, "web", ""):                               "1.1.0",
		cache.Chart(registry, "web", "1.0.0"):                     "1.0.0",
		cache.Chart(registry, "web", "1.x"):                       "1.1.0",
		cache.Chart(registry, "web", "latest"):                    "1.1.0",
		cache.Chart(registry, "web", "1.1.0@"+s.digests["1.0.0"]): "1.0.0",
	})
}

func TestChartComesByATagThatHelmDoesNotSee(t *testing.T) {
	s := emptySite(t)
	tags := []string{"latest", "v1.0.0", "1.0.0_build", "main"}
	for _, tag := range tags {
		chart := s.addBlob(cache.ChartLayer, archiveOf(t, map[string]string{"web/Chart.yaml": tag}))
		s.addManifest(tag, s.addBlob("text/plain", []byte("signature")), chart)
	}
	s.addManifest("bare", s.addBlob(cache.ChartLayer, archiveOf(t, map[string]string{"web/values.yaml": ""})))
	url := serveRegistry(t, s)
	for _, tag := range tags {
		wantFiles(t, cache.Chart(url, "", tag), "Chart.yaml="+tag)
	}
	wantFailure(t, cache.Chart(url, "", "absent"), "404 Not Found")
	wantFailure(t, cache.Chart(url, "", "bare"), "has no Chart.yaml")
}

// The choice is that of getArtifactRef, getTagBySemver and selectLayer in source-controller.
func TestChartInAnArtifactIsTheOneThatFluxTakes(t *testing.T) {
	s := emptySite(t)
	layerOf := func(mediaType, name, text string) string {
		return s.addBlob(mediaType, archiveOf(t, map[string]string{name: text}))
	}
	tags := []string{"latest", "1.0.0", "v1.1.0", "1.2.0_build", "2.0.0-beta.1", "2.0.0-rc.1"}
	for _, tag := range tags {
		s.addManifest(tag, layerOf(cache.ChartLayer, "web/Chart.yaml", tag))
	}
	s.pages["/v2/charts/web/tags/list"] = fmt.Appendf(nil, `{"tags": ["%s"]}`, strings.Join(tags, `", "`))
	s.addManifest("folder", layerOf(layerType, "web/Chart.yaml", "folder"))
	s.addManifest("top", layerOf(layerType, "Chart.yaml", "top"))
	s.addManifest("manifests", layerOf(layerType, "pod.yaml", ""))
	signature := s.addBlob(provenanceLayer, []byte("signature"))
	s.addManifest("signed", signature, layerOf(cache.ChartLayer, "web/Chart.yaml", "signed"))
	url := serveRegistry(t, s)
	selecting := func(item cache.Item) cache.Item {
		item.MediaType = cache.ChartLayer
		return item
	}
	filtered := cache.ArtifactRange(url, ">=1.0.0-0")
	filtered.TagFilter = "beta"
	for artifact, want := range map[cache.Item]string{
		cache.Artifact(url, ""):                    "latest",
		cache.Artifact(url, s.digests["1.0.0"]):    "1.0.0",
		cache.Artifact(url, "1.2.0_build"):         "1.2.0_build",
		cache.ArtifactRange(url, "1.x"):            "v1.1.0",
		selecting(cache.ArtifactRange(url, "1.x")): "1.2.0_build",
		filtered:                                 "2.0.0-beta.1",
		cache.Artifact(url, "folder"):            "folder",
		cache.Artifact(url, "top"):               "top",
		selecting(cache.Artifact(url, "signed")): "signed",
	} {
		wantFiles(t, cache.ChartInArtifact(artifact), "Chart.yaml="+want)
	}
	wantFailure(t, cache.ChartInArtifact(cache.Artifact(url, "v1.0.0")), "404 Not Found")
	wantFailure(t, cache.ChartInArtifact(cache.Artifact(url, "signed")), "set layerSelector.mediaType")
	wantFailure(t, cache.ChartInArtifact(cache.Artifact(url, "manifests")), `"pod.yaml" lies outside the chart`)
}

func TestAddedRepositorySuppliesItsCredentials(t *testing.T) {
	s := newSite(t)
	url := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "sesame" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		s.ServeHTTP(w, r)
	}))
	_, err := runProgram(t.Context(), nil, "helm", "repo", "add", "private", url, "--username=me", "--password=sesame")
	check(t, err)
	wantVersions(t, map[cache.Item]string{
		cache.Chart(url, "web", "1.0.0"):   "1.0.0",
		cache.Chart("@private", "web", ""): "1.1.0",
	})
}

func TestFailureNamesItsCause(t *testing.T) {
	url := serve(t, newSite(t))
	withPassword := strings.Replace(url, "//", "//me:sesame@", 1)
	for item, want := range map[cache.Item]string{
		cache.Chart(withPassword, "web", "2.0.0"): `version "2.0.0" not found`,
		cache.Chart(url, "--help", ""):            "not a chart's name",
		cache.Chart(url, "../web", ""):            "not a chart's name",
		cache.Chart("--help", "web", ""):          "starts with https://",
		cache.Chart("@absent", "web", ""):         "add it with helm repo add",
	} {
		wantFailure(t, item, want)
	}
}

func TestInterruptedPullLeavesNothing(t *testing.T) {
	newSite(t)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	item := cache.Chart(serve(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		interrupt()
		<-r.Context().Done()
	})), "web", "")
	job := jobFor(t, item)
	_, err := Run(ctx, job)
	left, _ := os.ReadDir(filepath.Dir(job.Cache.PathOf(item)))
	if err == nil || len(left) > 0 {
		t.Errorf("got error %v, and %v is left", err, left)
	}
}

func TestMissingProgramIsNamed(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	job := jobFor(t, cache.Chart("http://127.0.0.1", "web", ""), cache.Git("file:///absent", ""))
	result, err := Run(t.Context(), job)
	check(t, err)
	got := fmt.Sprint(result.Failures)
	if !strings.Contains(got, "helm is not on the PATH") || !strings.Contains(got, "git is not on the PATH") {
		t.Errorf("got %s", got)
	}
}
