package rewrite

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/files"
)

// staged is a file whose new content has been written to a temporary file beside it.
type staged struct {
	name, path, temporary string
	info                  fs.FileInfo
	old, new              []byte
}

// Replace writes all the files or none. Each is first written in full to a temporary file beside it, so that a full
// disk or a cancelled ctx stops the work before any file has changed. The files were read through from, which
// decides whether they may be written.
func Replace(ctx context.Context, from files.Files, changed []File) error {
	all := make([]staged, len(changed))
	defer func() {
		for i := range all {
			all[i].discard()
		}
	}()
	for i, file := range changed {
		if err := all[i].stage(from, file); err != nil {
			return fmt.Errorf("no file was changed: %w", all[i].failure(err))
		}
		if err := context.Cause(ctx); err != nil {
			return fmt.Errorf("no file was changed: %w", err)
		}
	}
	return commitAll(all)
}

func commitAll(all []staged) error {
	for i := range all {
		err := all[i].commit(all[i].new)
		if err == nil {
			continue
		}
		for j := range all {
			all[j].discard() // undoing the commits may need the disk space of the temporary files
		}
		if stuck := restore(all[:i+1]); stuck != nil {
			return errors.Join(all[i].failure(err), stuck)
		}
		return fmt.Errorf("no file was changed: %w", all[i].failure(err))
	}
	return nil
}

// failure names the user's file instead of the temporary one.
func (s *staged) failure(err error) error {
	var cause interface{ Unwrap() error }
	if errors.As(err, &cause) {
		err = cause.Unwrap()
	}
	return fmt.Errorf("cannot write %s: %w", s.name, err)
}

func (s *staged) stage(from files.Files, file File) (err error) {
	s.name = file.source.Name
	if err := from.CheckWrite(s.name); err != nil {
		return err
	}
	if s.info, err = os.Stat(s.name); err != nil {
		return err
	}
	if !s.info.Mode().IsRegular() {
		return errors.New("it is not a regular file")
	}
	if s.path, err = filepath.EvalSymlinks(s.name); err != nil {
		return err
	}
	if s.old, err = os.ReadFile(s.path); err != nil {
		return err
	}
	read, err := file.source.Encode(file.source.Saved())
	// When comparing with a git revision, a file is read with the line endings that git would commit.
	wasNormalized := !bytes.Equal(read, s.old)
	if err != nil || wasNormalized && !bytes.Equal(read, bytes.ReplaceAll(s.old, crlf, lf)) {
		return errors.New("it changed after it was read")
	}
	if s.new, err = file.Bytes(); err != nil {
		return err
	}
	if wasNormalized {
		s.new = bytes.ReplaceAll(s.new, lf, crlf)
	}
	return s.writeBeside(s.new)
}

var crlf, lf = []byte("\r\n"), []byte("\n")

func (s *staged) writeBeside(content []byte) error {
	temporary, err := os.CreateTemp(filepath.Dir(s.path), ".slipway-*")
	if err != nil {
		return err
	}
	s.temporary = temporary.Name()
	_, err = temporary.Write(content)
	keepOwner(temporary, s.info)
	return errors.Join(err, temporary.Chmod(s.info.Mode()), temporary.Sync(), temporary.Close())
}

func (s *staged) discard() {
	if s.temporary != "" {
		_ = os.Remove(s.temporary) // gone already if it was renamed
	}
}

// commit replaces the file's content. The temporary file must hold that content, unless the file has hard links.
func (s *staged) commit(content []byte) error {
	if isLinked(s.info) { // a rename would leave the other hard links behind
		return overwrite(s.path, content)
	}
	return os.Rename(s.temporary, s.path)
}

// overwrite truncates the file only after writing, so that on a full disk the old content still has its space.
func overwrite(path string, content []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	if _, err = file.Write(content); err == nil {
		err = file.Truncate(int64(len(content)))
	}
	return errors.Join(err, file.Sync(), file.Close())
}

// restore undoes the commits after one has failed.
func restore(done []staged) error {
	var errs []error
	for i := range slices.Backward(done) {
		s := &done[i]
		current, err := os.ReadFile(s.path)
		if err != nil && i == len(done)-1 || bytes.Equal(current, s.old) {
			continue // the commit that failed never reached its file
		}
		if err := s.undo(); err != nil {
			errs = append(errs, fmt.Errorf("%s stays changed: %w", s.name, err))
		}
	}
	return errors.Join(errs...)
}

// undo puts the old content back in the way that commit replaced it.
func (s *staged) undo() error {
	if !isLinked(s.info) {
		if err := s.writeBeside(s.old); err != nil {
			return err
		}
	}
	return s.commit(s.old)
}
