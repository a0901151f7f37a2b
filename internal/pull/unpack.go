package pull

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/files"
)

// maxEntries bounds an archive's files, folders and links together.
const maxEntries = 100_000

var (
	errTooLarge = errors.New("it is over the limit of 256 MiB")
	errTooMany  = errors.New("it has more than 100,000 files and folders")
)

// layout returns the path at which to unpack an entry of an archive, or "" to leave the entry out.
type layout func(header *tar.Header) (string, error)

// asPacked is the layout of an artifact. It leaves out any .git, which would make the cache entry look like a checkout.
func asPacked(header *tar.Header) (string, error) {
	if !filepath.IsLocal(header.Name) || strings.Contains(header.Name, `\`) {
		return "", fmt.Errorf("%q lies outside the artifact", header.Name)
	}
	if slices.Contains(strings.Split(strings.ToLower(header.Name), "/"), ".git") {
		return "", nil
	}
	return header.Name, nil
}

// withoutTopFolder is the layout of a chart.
// "helm pull --untar" is not used, since it makes folders from the chart's name.
func withoutTopFolder(header *tar.Header) (string, error) {
	if header.Typeflag == tar.TypeDir {
		return "", nil
	}
	// An archive made on Windows may have backslashes.
	_, name, inChart := strings.Cut(strings.TrimPrefix(strings.ReplaceAll(header.Name, `\`, "/"), "./"), "/")
	if !inChart || !filepath.IsLocal(name) {
		return "", fmt.Errorf("%q lies outside the chart", header.Name)
	}
	return name, nil
}

// unpack writes the files of a tar.gz into a folder.
func unpack(archive, folder string, pathOf layout) error {
	packed, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer func() { _ = packed.Close() }()
	unzipped, err := gzip.NewReader(packed)
	if err != nil {
		return errors.New("what the server sent is not a tar.gz archive")
	}
	if err := unpackFiles(tar.NewReader(limited(unzipped)), folder, pathOf); err != nil {
		return fmt.Errorf("its archive cannot be unpacked: %w", err)
	}
	return nil
}

// unpackFiles creates only regular files and folders, so no link can lead a later entry out of the folder.
func unpackFiles(archive *tar.Reader, folder string, pathOf layout) error {
	remaining := int64(files.MaxInput) // a sparse file is larger than what is read for it
	made := map[string]bool{".": true}
	for entries := 1; ; entries++ {
		header, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case header.Size > remaining:
			return errTooLarge
		case entries > maxEntries:
			return errTooMany
		case header.Typeflag != tar.TypeReg && header.Typeflag != tar.TypeDir:
			continue
		}
		remaining -= max(header.Size, 0)
		name, err := pathOf(header)
		if err != nil {
			return err
		}
		// The folders above an entry are created too, so they count towards the limit.
		for part := path.Clean(name); !made[part]; part = path.Dir(part) {
			made[part] = true
		}
		switch {
		case len(made) > maxEntries:
			err = errTooMany
		case name == "":
		case header.Typeflag == tar.TypeDir:
			err = os.MkdirAll(filepath.Join(folder, name), 0o777)
		default:
			err = writeFile(filepath.Join(folder, name), archive)
		}
		if failed, ok := errors.AsType[*os.PathError](err); ok {
			return fmt.Errorf("%.200q: %w", name, failed.Err)
		}
		if err != nil {
			return err
		}
	}
}

func writeFile(name string, content io.Reader) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	file, err := os.Create(name)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

// limited reads up to files.MaxInput bytes. Beyond that it fails with errTooLarge, where io.LimitReader would just end.
func limited(from io.Reader) io.Reader {
	return limitedReader{&io.LimitedReader{R: from, N: files.MaxInput + 1}}
}

type limitedReader struct{ from *io.LimitedReader }

func (r limitedReader) Read(buffer []byte) (int, error) {
	n, err := r.from.Read(buffer)
	if r.from.N == 0 {
		return 0, errTooLarge
	}
	return n, err
}
