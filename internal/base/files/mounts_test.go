package files

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/slipway-krm/slipway/internal/base/gitrepo"
)

func TestMountedTreeLiesBesideTheCheckout(t *testing.T) {
	enterHistory(t)
	shell(t, `
		echo private >../private; ln -s app/n inside; ln -s ../private outside
		git add inside outside; git commit -qm links`)
	mounts := WithMounts(Confine(Disk(nil), Boundary{Paths: []string{"."}}))
	repository, err := gitrepo.Find(mounts.RealPath("."))
	if err != nil {
		t.Fatal(err)
	}
	mount := func(revision string) string {
		tree, err := repository.TreeAt(revision)
		if err != nil {
			t.Fatal(err)
		}
		return mounts.Mount(repository, tree)
	}
	first, last := mount("v1"), mount("HEAD")

	wantText(t, mounts, "app/n", "edited")
	wantText(t, mounts, filepath.Join(first, "app/n"), "1")
	wantText(t, mounts, filepath.Join("..", filepath.Base(last), "inside"), "3")
	if got, want := mounts.RealPath(filepath.Join(last, "inside")), filepath.Join(last, "app/n"); got != want {
		t.Errorf("the link leads to %s, want %s", got, want)
	}
	for _, path := range []string{"outside", "../private"} {
		if Outside(mounts, filepath.Join(last, path)) == nil {
			t.Errorf("%s is not refused", path)
		}
	}
	_, err = mounts.Read(filepath.Join(first, "inside"))
	if !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), first) {
		t.Errorf("an absent file gives %v", err)
	}
	if mounts.CheckWrite(filepath.Join(first, "app/n")) == nil {
		t.Error("a file of the tree may be written")
	}
}
