package charts

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
	"helm.sh/helm/v4/pkg/ignore"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/cache"
)

// reader reads the files of one chart and its subcharts, which share one size limit.
type reader struct {
	from    files.Files
	sortsAs string
	left    int64 // the bytes that may still be read
}

// entrySize is what each file counts toward the limit besides its content, like a header in a tar archive.
const entrySize = 512

// folder reads the files of a chart's folder, except those that .helmignore names.
func (r *reader) folder(root string) ([]*archive.BufferedFile, error) {
	rules := ignore.Empty()
	if file := filepath.Join(root, ignore.HelmIgnore); files.IsFile(r.from, file) {
		text, err := r.from.Read(file)
		if err != nil {
			return nil, err
		}
		rules, err = ignore.Parse(bytes.NewReader(text))
		if err != nil {
			message := "Helm cannot use one of its patterns: " + err.Error()
			return nil, &LoadError{File: r.file(file, nil), Message: message}
		}
	}
	rules.AddDefaults()
	return r.walk(root, "", rules, nil)
}

// walk reads the files below a folder of the chart at root. It follows symbolic links, as Helm does.
// To detect a cycle, above has the real paths of the enclosing folders.
func (r *reader) walk(root, folder string, rules *ignore.Rules, above []string) ([]*archive.BufferedFile, error) {
	onDisk := filepath.Join(root, folder)
	real := r.from.RealPath(onDisk)
	if slices.Contains(above, real) {
		return nil, &LoadError{File: r.file(onDisk, nil), Message: "this link leads to a folder that holds it"}
	}
	entries, err := r.from.List(onDisk)
	if err != nil {
		return nil, err
	}
	var found []*archive.BufferedFile
	for _, entry := range entries {
		name := path.Join(folder, entry.Name())
		info, err := r.from.Stat(filepath.Join(root, name))
		if _, isOutside := errors.AsType[*files.OutsideError](err); isOutside && isUnneeded(name, entry, rules) {
			continue
		}
		if err != nil {
			return nil, err
		}
		if entry.Name() == ".git" || name == cache.ChecksumName || rules.Ignore(name, info) {
			continue
		}
		r.left -= entrySize + info.Size()
		if r.left < 0 {
			const message = "its files are over the limit of 256 MiB"
			return nil, &LoadError{File: r.file(filepath.Join(root, name), nil), Message: message}
		}
		if info.IsDir() {
			below, err := r.walk(root, name, rules, append(above, real))
			if err != nil {
				return nil, err
			}
			found = append(found, below...)
			continue
		}
		data, err := r.from.Read(filepath.Join(root, name))
		if err != nil {
			return nil, err
		}
		found = append(found, &archive.BufferedFile{Name: name, Data: bytes.TrimPrefix(data, []byte("\ufeff"))})
	}
	return found, nil
}

// isUnneeded reports whether an entry that leads outside the readable folders can be skipped. That holds for
// git's own files, what .helmignore names, and another checkout that is not a subchart.
func isUnneeded(name string, entry fs.DirEntry, rules *ignore.Rules) bool {
	isOtherCheckout := entry.IsDir() && path.Base(path.Dir(name)) != "charts"
	// A link may lead to a folder or to a file, and a pattern may be for folders alone.
	return entry.Name() == ".git" || isOtherCheckout ||
		rules.Ignore(name, files.Info{Path: name}) || rules.Ignore(name, files.Info{Path: name, Type: fs.ModeDir})
}

// unpack returns the files of an archive. It measures the archive first, since Helm's own limit counts
// neither empty files nor archives within archives.
func (r *reader) unpack(name string, data []byte) ([]*archive.BufferedFile, error) {
	if err := files.CheckContent(name, data); err != nil {
		return nil, err
	}
	refuse := func(message string) error { return &LoadError{File: r.file(name, nil), Message: message} }
	unzipped, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, refuse("it is not compressed with gzip, as a chart's archive is")
	}
	size, err := io.CopyN(io.Discard, unzipped, r.left+1)
	r.left -= size
	switch {
	case r.left < 0:
		return nil, refuse("it unpacks to more than the limit of 256 MiB")
	case !errors.Is(err, io.EOF):
		return nil, refuse("the archive is damaged or cut short")
	}
	found, err := archive.LoadArchiveFiles(bytes.NewReader(data))
	switch {
	case err != nil && strings.Contains(err.Error(), "maximum size"):
		return nil, refuse("it unpacks to more than Helm's limit of 100 MiB")
	case err != nil:
		return nil, refuse("Helm refuses the archive: " + err.Error())
	}
	return found, nil
}
