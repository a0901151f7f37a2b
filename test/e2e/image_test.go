//go:build e2e

package e2e

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// containersConf lets podman work within a sandbox that allows no higher limits.
const containersConf = `[engine]
runtime = "runc"
[containers]
default_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]
`

func TestImage(t *testing.T) {
	dir := t.TempDir()
	conf := filepath.Join(dir, "containers.conf")
	check(t, os.WriteFile(conf, []byte(containersConf), 0o666))
	t.Setenv("CONTAINERS_CONF", conf)
	image := buildImage(t)

	t.Run("contents", func(t *testing.T) {
		if got, want := filesOf(t, image), []string{"etc/passwd", "slipway"}; !slices.Equal(got, want) {
			t.Errorf("the image holds %q, want %q", got, want)
		}
		if user := run(t, "podman", "image", "inspect", "--format={{.Config.User}}", image); user != "65534:65534" {
			t.Errorf("the image's user is %q, want 65534:65534", user)
		}
	})

	// With nothing else in the image, only a static binary starts. kpt fn doc asks for the help.
	t.Run("starts", func(t *testing.T) {
		for arg, want := range map[string]string{"version": "slipway " + version, "--help": "KRM function"} {
			got := run(t, "podman", "run", "--rm", "--network=none", "--read-only", image, arg)
			if !strings.Contains(got, want) {
				t.Errorf("%s printed %q, want %q", arg, got, want)
			}
		}
	})

	// Argo CD runs it as a user that the image does not know.
	t.Run("renders a mounted folder", func(t *testing.T) {
		examples, err := filepath.Abs(filepath.Join(root, "examples"))
		check(t, err)
		out := run(t, "podman", "run", "--rm", "--network=none", "--read-only", "--user=999",
			"--volume="+examples+":/repo:ro", "--workdir=/repo",
			image, "render", "--config=prod.yaml", "shop")
		if !strings.Contains(out, "namespace: prod") {
			t.Errorf("the example is rendered as:\n%s", out)
		}
	})

	t.Run("function", func(t *testing.T) {
		check(t, os.Symlink(find(t, "podman"), filepath.Join(dir, "docker"))) // kustomize knows no other name
		runScripts(t, "testdata/function", map[string]string{
			"RUNTIME": "image", "FUNCTION": image,
			"KUSTOMIZE_FUNCTION": "container: {image: " + image + "}", "KUSTOMIZE_EXEC": "false",
			"KPT_FN_RUNTIME": "podman", "CONTAINERS_CONF": conf,
			"PATH": dir + string(os.PathListSeparator) + os.Getenv("PATH"),
			// Without root, podman keeps its images in the user's own folders.
			"HOME":            os.Getenv("HOME"),
			"XDG_DATA_HOME":   os.Getenv("XDG_DATA_HOME"),
			"XDG_RUNTIME_DIR": os.Getenv("XDG_RUNTIME_DIR"),
		})
	})
}

// buildImage runs make image without a network. The builder is only a shell,
// with the host's Go and its caches mounted.
func buildImage(t *testing.T) string {
	image := fmt.Sprintf("localhost/slipway-e2e:%d", os.Getpid())
	builder := image + "-builder"
	t.Cleanup(func() { run(t, "podman", "rmi", "--ignore", image, builder) })

	archive := filepath.Join(t.TempDir(), "builder.tar")
	libraries := regexp.MustCompile(`/\S+`).FindAllString(run(t, "ldd", "/bin/sh"), -1)
	run(t, "tar", append([]string{"--create", "--dereference", "--file", archive, "/bin/sh"}, libraries...)...)
	run(t, "podman", "import",
		"--change=ENV PATH=/go/bin:/bin",
		"--change=ENV GOMODCACHE=/modules",
		"--change=ENV GOCACHE=/cache",
		"--change=ENV GOTMPDIR=/",
		"--change=ENV GOPROXY=off",
		archive, builder)

	flags := "--pull=never --network=none --layers=false --build-arg BUILDER=" + builder
	mounts := map[string]string{"GOROOT": "/go:ro", "GOMODCACHE": "/modules:ro", "GOCACHE": "/cache"}
	for variable, target := range mounts {
		flags += fmt.Sprintf(" --volume '%s:%s'", run(t, "go", "env", variable), target)
	}
	run(t, "make", "-C", root, "image",
		"CONTAINER_TOOL=podman", "IMAGE="+image, "VERSION="+version, "IMAGE_FLAGS="+flags)
	return image
}

// filesOf lists all that is not a folder.
func filesOf(t *testing.T, image string) (files []string) {
	container := run(t, "podman", "create", "--network=none", image)
	defer run(t, "podman", "rm", container)
	path := filepath.Join(t.TempDir(), "image.tar")
	run(t, "podman", "export", "--output", path, container)
	file, err := os.Open(path)
	check(t, err)
	defer func() { check(t, file.Close()) }()
	for archive := tar.NewReader(file); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return slices.Sorted(slices.Values(files))
		}
		check(t, err)
		if header.Typeflag != tar.TypeDir {
			files = append(files, header.Name)
		}
	}
}
