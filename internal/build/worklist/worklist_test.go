package worklist

import (
	"os"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
)

func configMap(name string) *fstest.MapFile {
	return &fstest.MapFile{Data: []byte("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: " + name + "\n")}
}

// repository has files for each builder, a file that its kustomization does not list, and a test's fixture.
var repository = fstest.MapFS{
	"app/kustomization.yaml": {Data: []byte("resources: [a.yaml]\nnamePrefix: built-\n")},
	"app/a.yaml":             configMap("listed"),
	"app/b.yaml":             configMap("unlisted"),
	"chart/Chart.yaml":       {Data: []byte("apiVersion: v2\nname: web\nversion: 1.0.0\n")},
	"chart/templates/a.yaml": configMap("{{ .Chart.Name }}"),
	"loose.yaml":             configMap("loose"),
	"testdata/a.yaml":        configMap("fixture"),
}

// describe returns the name of each unit, followed by the names of its objects.
func describe(units []*unit.Unit) (lines []string) {
	for _, u := range units {
		line := u.Name + ":"
		for _, o := range u.Objects() {
			line += " " + o.Name()
		}
		lines = append(lines, line)
	}
	return lines
}

func TestWhichUnitsAnInputMakes(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.CopyFS(".", repository); err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		build   func(*load.Input) ([]*unit.Unit, error)
		path    string
		options load.Options
		want    []string
	}{
		"for linting": {
			build: Build,
			path:  ".",
			want:  []string{"app: built-listed", "chart: web", "plain files: loose", "unlisted files: unlisted"},
		},
		"for printing": {
			build:   Build,
			path:    "app",
			options: load.Options{OwnOutput: true},
			want:    []string{".: built-listed"},
		},
		"of one file": {
			build: Build,
			path:  "testdata/a.yaml",
			want:  []string{"named files: fixture"},
		},
		"as written": {
			build: AsWritten,
			path:  "app",
			want:  []string{"plain files: listed unlisted"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			input, err := load.List(t.Context(), files.Disk(nil), []string{c.path}, c.options)
			if err != nil {
				t.Fatal(err)
			}
			units, err := c.build(input)
			if got := describe(units); err != nil || !slices.Equal(got, c.want) {
				t.Errorf("got %q (%v), want %q", got, err, c.want)
			}
		})
	}
}
