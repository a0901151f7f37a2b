package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/slipway-krm/slipway/"

// boundaries say where some packages and functions may be used. Both lists hold prefixes.
var boundaries = []struct {
	name   string
	uses   []string
	onlyIn []string
}{
	{
		name: "only pull reaches the network",
		uses: []string{
			"net/http", "crypto/tls", "oras.land/", "syscall.Socket",
			"net.Dial", "net.Listen", "net.Lookup", "net.Resolve", "net.DefaultResolver",
		},
		onlyIn: []string{"internal/pull/"},
	},
	{
		name: "only pull starts a program",
		uses: []string{
			"os/exec.Command", "os/exec.Cmd", "os.StartProcess",
			"syscall.Exec", "syscall.ForkExec", "syscall.StartProcess",
		},
		onlyIn: []string{"internal/pull/"},
	},
	{
		name:   "only Workspace.Pull uses package pull",
		uses:   []string{module + "internal/pull"},
		onlyIn: []string{"fn/pull.go"},
	},
	{
		name:   "only apiserver runs the server's code",
		uses:   []string{"k8s.io/kubernetes/"},
		onlyIn: []string{"lint/internal/apiserver/"},
	},
	{
		name:   "only its builder runs kustomize",
		uses:   []string{"sigs.k8s.io/kustomize/api/krusty"},
		onlyIn: []string{"internal/build/kustomize/"},
	},
	{
		name:   "only the command and the language server call the pipeline",
		uses:   []string{module + "fn"},
		onlyIn: []string{"cmd/", "internal/lsp/"},
	},
	{
		name: "nothing imports unsafe",
		uses: []string{"unsafe"},
	},
}

// layers are the folders of internal. Each may import only those before it.
var layers = []string{"base", "text", "kube", "build", "stage", "pull", "lsp"}

func TestImportBoundaries(t *testing.T) {
	usesByFile := productUses(t)
	for _, boundary := range boundaries {
		isUsed := false
		for file, uses := range usesByFile {
			for _, use := range uses {
				if !hasAnyPrefix(use, boundary.uses) {
					continue
				}
				isUsed = true
				if !hasAnyPrefix(file, boundary.onlyIn) {
					t.Errorf("%s, but %s uses %s", boundary.name, file, use)
				}
			}
		}
		if !isUsed && len(boundary.onlyIn) > 0 {
			t.Errorf("%s, but no such use was found there either", boundary.name)
		}
	}
}

func TestLayersOfInternal(t *testing.T) {
	for file, uses := range productUses(t) {
		if !strings.HasPrefix(file, "internal/") {
			continue
		}
		if layerOf(file) < 0 {
			t.Fatalf("%s is in no layer", file)
		}
		for _, use := range uses {
			if layerOf(strings.TrimPrefix(use, module)) > layerOf(file) {
				t.Errorf("%s uses %s, which is in a later layer", file, use)
			}
		}
	}
}

// layerOf returns the index of a path's layer, or -1 if it is in none.
func layerOf(path string) int {
	return slices.IndexFunc(layers, func(layer string) bool {
		return strings.HasPrefix(path+"/", "internal/"+layer+"/")
	})
}

func hasAnyPrefix(text string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// productUses returns the uses of each Go file, except for tests, benchmarks and the generators of schemas.
func productUses(t *testing.T) map[string][]string {
	uses := map[string][]string{}
	err := fs.WalkDir(os.DirFS(repositoryRoot), ".", func(name string, entry fs.DirEntry, err error) error {
		// In a linked work tree .git is a file, for which SkipDir would skip the rest of the repository.
		if err == nil && entry.IsDir() && (name == ".git" || name == "test" || name == "schemas/internal") {
			return fs.SkipDir
		}
		if err == nil && strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") {
			uses[name], err = usesOf(filepath.Join(repositoryRoot, name))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return uses
}

// usesOf lists a file's imports, such as "os/exec", and the names that it takes from them, such as "os/exec.Command".
func usesOf(name string) ([]string, error) {
	file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	var uses []string
	imports := map[string]string{}
	for _, spec := range file.Imports {
		imported := strings.Trim(spec.Path.Value, `"`)
		uses = append(uses, imported)
		if spec.Name != nil {
			imports[spec.Name.Name] = imported
		} else {
			imports[path.Base(imported)] = imported
		}
	}
	for node := range ast.Preorder(file) {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			if qualifier, ok := selector.X.(*ast.Ident); ok && imports[qualifier.Name] != "" {
				uses = append(uses, imports[qualifier.Name]+"."+selector.Sel.Name)
			}
		}
	}
	return uses, nil
}
