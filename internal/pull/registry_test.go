package pull

import (
	"archive/tar"
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/slipway-krm/slipway/internal/build/cache"
)

const layerType = "application/vnd.cncf.flux.content.v1.tar+gzip"

// newRegistry has an artifact for each tag, whose one file names it.
func newRegistry(t *testing.T, tags ...string) *site {
	s := emptySite(t)
	for _, tag := range tags {
		s.addManifest(tag, s.addBlob(layerType, archiveOf(t, map[string]string{"tag": tag})))
	}
	s.pages["/v2/charts/web/tags/list"] = fmt.Appendf(nil, `{"tags": ["%s"]}`, strings.Join(tags, `", "`))
	return s
}

func serveRegistry(t *testing.T, handler http.Handler) (url string) {
	return strings.Replace(serve(t, handler), "http", "oci", 1) + "/charts/web"
}

func TestArtifactComesInTheVersionNamed(t *testing.T) {
	s := newRegistry(t, "latest", "v1.2.0", "v1.10.0", "v2.0.0-rc.1")
	s.addManifest("layers",
		s.addBlob("text/plain", archiveOf(t, map[string]string{"tag": "first"})),
		s.addBlob(layerType, archiveOf(t, map[string]string{"tag": "second"})))
	s.pages["/v2/charts/web/manifests/index"] = fmt.Appendf(nil,
		`{"manifests": [{"digest": %q, "platform": {"os": "plan9"}}, {"digest": %q}]}`,
		s.digests["latest"], s.digests["v1.2.0"])
	url := serveRegistry(t, s)
	selected := cache.Artifact(url, "layers")
	selected.MediaType = layerType
	for item, want := range map[cache.Item]string{
		cache.Artifact(url, ""):                            "latest",
		cache.Artifact(url, "v1.2.0"):                      "v1.2.0",
		cache.Artifact(url, s.digests["v1.2.0"]):           "v1.2.0",
		cache.Artifact(url, "latest@"+s.digests["v1.2.0"]): "v1.2.0",
		cache.ArtifactRange(url, ">=1.0.0"):                "v1.10.0",
		cache.Artifact(url, "index"):                       "v1.2.0",
		cache.Artifact(url, "layers"):                      "first",
		selected:                                           "second",
	} {
		wantFiles(t, item, "tag="+want)
	}
}

func TestArtifactHasOnlyFilesAndFolders(t *testing.T) {
	s := emptySite(t)
	s.addManifest("latest", s.addBlob(layerType, archiveWith(t,
		&tar.Header{Name: "./", Typeflag: tar.TypeDir},
		&tar.Header{Name: "empty/", Typeflag: tar.TypeDir},
		&tar.Header{Name: "link", Typeflag: tar.TypeSymlink, Linkname: ".."},
		&tar.Header{Name: "link/a.yaml"},
		&tar.Header{Name: "hard", Typeflag: tar.TypeLink, Linkname: "link/a.yaml"},
		&tar.Header{Name: ".git/config"},
		&tar.Header{Name: "pipe", Typeflag: tar.TypeFifo})))
	wantFiles(t, cache.Artifact(serveRegistry(t, s), ""), "empty/ link/ link/a.yaml=")
}

func TestFailedArtifactNamesItsCause(t *testing.T) {
	s := newRegistry(t, "1.0.0")
	s.addManifest("bare")
	s.addManifest("text", s.addBlob(layerType, []byte("a: b")))
	s.addManifest("climbs", s.addBlob(layerType, archiveWith(t, &tar.Header{Name: "a/../../b"})))
	s.addManifest("absolute", s.addBlob(layerType, archiveWith(t, &tar.Header{Name: filepath.Join(t.TempDir(), "b")})))
	s.addManifest("bomb", s.addBlob(layerType, archiveWith(t, &tar.Header{Name: "a", Size: 1 << 40})))
	s.addManifest("huge", fmt.Sprintf(`{"digest": %q, "size": %d}`, digestOf(nil), 1<<40))
	s.addManifest("lost", fmt.Sprintf(`{"digest": %q, "size": 1}`, digestOf(nil)))
	s.addManifest("odd", `{"digest": "sha256:../a", "size": 1}`)
	s.addManifest("changed", s.addBlob(layerType, []byte("signed")))
	s.pages["/v2/charts/web/blobs/"+digestOf([]byte("signed"))] = []byte("forged")
	s.pages["/v2/charts/web/manifests/"+digestOf(nil)] = s.pages["/v2/charts/web/manifests/1.0.0"]
	s.pages["/v2/charts/web/manifests/page"] = []byte("<html>")
	url := serveRegistry(t, s)
	for version, want := range map[string]string{
		"2.0.0":       "404 Not Found",
		"bare":        "has no layers",
		"text":        "not a tar.gz archive",
		"climbs":      "lies outside the artifact",
		"absolute":    "lies outside the artifact",
		"bomb":        "over the limit",
		"huge":        "over the limit",
		"lost":        "404 Not Found for its layer",
		"odd":         "no valid digest",
		"changed":     "does not match its digest",
		digestOf(nil): "does not match its digest",
		"page":        "not an OCI manifest",
		"../../a":     "neither a tag nor a digest",
	} {
		wantFailure(t, cache.Artifact(url, version), want)
	}
	selected := cache.Artifact(url, "1.0.0")
	selected.MediaType = "text/plain"
	wantFailure(t, selected, `no layer of the type "text/plain"`)
	wantFailure(t, cache.ArtifactRange(url, "2.x"), "no tag matches")
	wantFailure(t, cache.Artifact(url+":1.0.0", ""), "without a tag")
	wantFailure(t, cache.Artifact(strings.Replace(url, "//", "//me:sesame@", 1), ""), "without a tag or credentials")
	untrusted := strings.Replace(serveUntrusted(t), "https", "oci", 1)
	wantFailure(t, cache.Artifact(untrusted+"/web", ""), "certificate is not trusted")
}

func TestRegistryGetsTheUsersLogin(t *testing.T) {
	s := newRegistry(t, "latest")
	url := serveRegistry(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch _, password, _ := r.BasicAuth(); {
		case r.URL.Path == "/token" && password == "sesame":
			answering(`{"token": "granted"}`)(w, r)
		case r.Header.Get("Authorization") == "Bearer granted":
			s.ServeHTTP(w, r)
		default:
			w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer realm="http://%s/token"`, r.Host))
			http.Error(w, fmt.Sprintf(`{"errors": [{"message": %q}]}`, password), http.StatusUnauthorized)
		}
	}))
	logIn := func(config, password string) {
		login := base64.StdEncoding.EncodeToString([]byte("me:" + password))
		auths := fmt.Sprintf(`{"auths": {%q: {"auth": %q}}}`, strings.Split(url, "/")[2], login)
		check(t, writeFile(config, strings.NewReader(auths)))
	}
	item := cache.Artifact(url, "")
	dockerConfig := filepath.Join(os.Getenv("DOCKER_CONFIG"), "config.json")
	wantFailure(t, item, "401 Unauthorized; if it is private, run docker login")
	logIn(dockerConfig, "sesame")
	wantFiles(t, item, "tag=latest")
	logIn(dockerConfig, "not sesame")
	wantFailure(t, item, "401 Unauthorized")
	logIn(filepath.Join(os.Getenv("HELM_CONFIG_HOME"), "registry", "config.json"), "sesame")
	wantFiles(t, item, "tag=latest")
}
