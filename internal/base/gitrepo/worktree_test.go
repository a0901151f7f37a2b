package gitrepo

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

func workTreeAt(top string) *WorkTree {
	return WorkTreeAt(top, func(path string) []byte { return []byte(textOf(path)) })
}

func TestNormalizeGivesWhatGitAdds(t *testing.T) {
	texts := map[string]string{
		"crlf":     "a\r\nb\r\n",
		"mixed":    "a\r\nb\n",
		"lone":     "a\r\nb\rc",
		"nul":      "a\r\n\x00",
		"control":  "a\r\n\x01",
		"was-crlf": "a\r\nchanged\r\n",
	}
	for _, autocrlf := range []string{"false", "true", "input"} {
		t.Run(autocrlf, func(t *testing.T) {
			t.Parallel()
			top := checkoutWith(t, "sha1")
			folders := []string{"plain", "text", "auto", "auto-eol", "eol", "unset", "binary", "legacy", "reset"}
			for _, folder := range folders {
				write(t, filepath.Join(top, folder, "was-crlf"), "a\r\n")
			}
			runGit(t, top, "-c core.autocrlf=false add .")
			runGit(t, top, "config core.autocrlf "+autocrlf)
			write(t, filepath.Join(top, ".gitattributes"), "text/* text\nauto/* text=auto\n"+
				"auto-eol/* text=auto eol=crlf\neol/* eol=lf\n"+
				"unset/* -text\nbinary/* binary\nlegacy/* crlf\nreset/* text\nreset/* !text\n")
			got := map[string]string{}
			checkout := workTreeAt(top)
			for _, folder := range folders {
				for name, text := range texts {
					write(t, filepath.Join(top, folder, name), text)
					got[folder+"/"+name] = string(checkout.Normalize(filepath.Join(top, folder, name), []byte(text)))
				}
			}
			runGit(t, top, "-c core.safecrlf=false add .")
			for path, text := range got {
				if want := runGit(t, top, "cat-file blob :"+path); text != want {
					t.Errorf("%s: got %q, want %q", path, text, want)
				}
			}
		})
	}
}

func TestAttributesAreThoseOfGit(t *testing.T) {
	top := checkoutWith(t, "sha1")
	write(t, filepath.Join(top, ".gitattributes"), "[attr]secret filter=crypt\n# * filter=comment\n"+
		"* filter=all\ndocs filter=name\nlib/ filter=slash\n/top.env secret\n"+
		"vault/** filter=below\n**/deep/*.bin filter=deep\n\"a*.txt\" -filter\n")
	write(t, filepath.Join(top, "sub", ".gitattributes"), "*.env filter=sub\r\n/only.txt filter=only\r\n")
	write(t, filepath.Join(top, ".git", "info", "attributes"), "own.env filter=own\n")
	checkout := workTreeAt(top)
	for path := range strings.FieldsSeq(`docs docs/a lib lib/a top.env x/top.env
		vault/a vault/b/c x/vault/a x/y/deep/a.bin deep/x/a.bin ab.txt
		sub/a.env sub/x/a.env sub/only.txt sub/x/only.txt sub/own.env`) {
		want := strings.Fields(runGit(t, top, "check-attr filter "+path))[2]
		if got := checkout.attributesOf(path)["filter"]; got != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}

func TestIsIgnored(t *testing.T) {
	top := checkoutWith(t, "sha1")
	write(t, filepath.Join(top, ".gitignore"), "*.env\n!kept.env\nfolder0/\n")
	write(t, filepath.Join(top, "sub", ".gitignore"), "/local\n")
	write(t, filepath.Join(top, ".git", "info", "exclude"), "own\n")
	checkout := workTreeAt(top)
	for path, want := range map[string]bool{
		"x/a.env": true, "folder0/new": true, "sub/local": true, "x/own": true,
		"kept.env": false, "folder0/1.yaml": false, "local": false, "new.yaml": false,
	} {
		if checkout.IsIgnored(filepath.Join(top, path), false) != want {
			t.Errorf("IsIgnored(%q) is %v", path, !want)
		}
	}
}
