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
	"strings"

	"github.com/slipway-krm/slipway/internal/base/files"
)

// unpack writes a chart's files into a folder, leaving out the archive's top folder.
// "helm pull --untar" is not used, since it makes folders from the chart's name.
func unpack(archive, folder string) error {
	packed, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer func() { _ = packed.Close() }()
	unzipped, err := gzip.NewReader(packed)
	if err != nil {
		return errors.New("what the repository sent is not a chart's archive")
	}
	if err := unpackFiles(tar.NewReader(unzipped), folder); err != nil {
		return fmt.Errorf("its archive cannot be unpacked: %w", err)
	}
	if _, err := os.Stat(filepath.Join(folder, "Chart.yaml")); err != nil {
		return errors.New("its archive has no Chart.yaml")
	}
	return nil
}

// unpackFiles makes only regular files, so no link can lead a later one out of the folder.
func unpackFiles(archive *tar.Reader, folder string) error {
	const headerSize = 512 // counting it also bounds the number of files
	room := int64(files.MaxInput)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if header.Size > room-headerSize {
			return errors.New("it is over the limit of 256 MiB")
		}
		room -= header.Size + headerSize
		if header.Typeflag != tar.TypeReg {
			continue
		}
		// An archive made on Windows may have backslashes.
		_, name, inChart := strings.Cut(strings.TrimPrefix(strings.ReplaceAll(header.Name, `\`, "/"), "./"), "/")
		if !inChart || !filepath.IsLocal(name) {
			return fmt.Errorf("%q lies outside the chart", header.Name)
		}
		if err := writeFile(filepath.Join(folder, path.Clean(name)), archive); err != nil {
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
