package flux

import (
	"path/filepath"
	"testing"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/load"
)

// The cases follow SourceIgnoreFilter and LoadIgnorePatterns of fluxcd/pkg.
func TestWhatASourceIgnores(t *testing.T) {
	for name, c := range map[string]struct {
		atTop, inApps, own, path string
		isIgnored                bool
	}{
		"a default":                            {path: "apps/.sops.yaml", isIgnored: true},
		"no default beside a pattern":          {atTop: "*.md", path: "apps/.sops.yaml"},
		"no default beside a distant pattern":  {inApps: "*.md", path: "base/logo.png"},
		"git's files beside a pattern":         {atTop: "*.md", path: "apps/.gitignore", isIgnored: true},
		"git's files included again":           {own: "!.gitignore", path: "apps/.gitignore"},
		"a default beside a comment":           {own: "# none\n", path: ".github/ci.yaml", isIgnored: true},
		"all but a nested folder":              {own: "/*\n!/apps/north\n", path: "apps/north/a/b.yaml"},
		"beside that folder":                   {own: "/*\n!/apps/north\n", path: "apps/south/b.yaml", isIgnored: true},
		"a deeper file wins":                   {atTop: "*.yaml", inApps: "!/b.yaml", path: "apps/b.yaml"},
		"the source's own patterns win":        {inApps: "b.yaml", own: "!b.yaml", path: "apps/b.yaml"},
		"a deeper file covers only its folder": {inApps: "b.yaml", path: "base/b.yaml"},
		"excluded again": {
			atTop: "/*\r\n!/apps/\r\n/apps/**/test\r\n", path: "apps/a/test/b.yaml", isIgnored: true,
		},
	} {
		disk := files.Disk(nil)
		top := disk.RealPath(t.TempDir())
		from := files.With(disk, map[string]files.Change{
			filepath.Join(top, ".sourceignore"):         {Data: []byte(c.atTop)},
			filepath.Join(top, "apps", ".sourceignore"): {Data: []byte(c.inApps)},
		})
		own := patternsIn(c.own, ".", nil)
		ignored := newIgnorer(&load.Input{Files: from}, top, own, func(string) bool { return true })
		if got := ignored.omits(c.path, false) != nil; got != c.isIgnored {
			t.Errorf("%s: %s is ignored: got %t, want %t", name, c.path, got, c.isIgnored)
		}
	}
}
