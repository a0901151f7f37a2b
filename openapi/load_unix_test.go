//go:build unix

package openapi

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/internal/base/files"
)

func pipeNamed(t *testing.T, name string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestPipeInAFolderIsRefused(t *testing.T) {
	for _, name := range []string{"crds.yaml", "widget_v1.json"} {
		if err := catalogWith(t, "", "").Load(filepath.Dir(pipeNamed(t, name))); !errors.Is(err, files.ErrNotRegular) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestNamedPipeIsRead(t *testing.T) {
	path := pipeNamed(t, "crds.yaml")
	catalog := catalogWith(t, "", "")
	go func() { _ = os.WriteFile(path, []byte(crd("example.com", "Widget", "Cluster")), 0o600) }()
	widget := schema.GroupKind{Group: "example.com", Kind: "Widget"}
	if err := catalog.Load(path); err != nil || !catalog.Defines(widget) {
		t.Errorf("the kind was not read: %v", err)
	}
}
