package snapshot

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/slipway-krm/slipway/internal/base/files"
)

// Reader records each read, listing and miss that passes through it. It is safe for concurrent use.
type Reader struct {
	files.Files

	mutex sync.Mutex
	asked map[question]bool
	// log has each question once, in the order in which they were first asked.
	log []observation
}

// Record starts with an empty record.
func Record(from files.Files) *Reader { return &Reader{Files: from, asked: map[question]bool{}} }

type question struct {
	method method
	path   string
}

type method int

const (
	read method = iota
	readNamed
	list
	stat
	realPath
	isTracked
)

// observation is a question and its answer. The answer leaves out what differs
// between the disk and a revision for equal files, such as times and permissions.
type observation struct {
	question
	data   []byte
	answer string
}

func (r *Reader) note(q question, data []byte, answer string, err error) {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		answer = "absent"
	case err != nil:
		answer = err.Error()
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if !r.asked[q] {
		r.asked[q] = true
		r.log = append(r.log, observation{q, data, answer})
	}
}

// Read implements files.Files.
func (r *Reader) Read(path string) ([]byte, error) {
	data, err := r.Files.Read(path)
	r.note(question{read, path}, data, "", err)
	return data, err
}

// ReadNamed implements files.Files.
func (r *Reader) ReadNamed(path string) ([]byte, error) {
	data, err := r.Files.ReadNamed(path)
	r.note(question{readNamed, path}, data, "", err)
	return data, err
}

// List implements files.Files.
func (r *Reader) List(path string) ([]fs.DirEntry, error) {
	entries, err := r.Files.List(path)
	var names strings.Builder
	for _, entry := range entries {
		names.WriteString(entry.Type().String() + entry.Name() + "/")
	}
	r.note(question{list, path}, nil, names.String(), err)
	return entries, err
}

// Stat implements files.Files.
func (r *Reader) Stat(path string) (fs.FileInfo, error) {
	info, err := r.Files.Stat(path)
	var answer string
	switch {
	case err != nil:
	case info.Mode().IsRegular():
		answer = fmt.Sprint(info.Size())
	default:
		answer = info.Mode().Type().String()
	}
	r.note(question{stat, path}, nil, answer, err)
	return info, err
}

// RealPath implements files.Files.
func (r *Reader) RealPath(path string) string {
	real := r.Files.RealPath(path)
	r.note(question{realPath, path}, nil, real, nil)
	return real
}

// IsTracked implements files.Files.
func (r *Reader) IsTracked(path string) (bool, error) {
	tracked, err := r.Files.IsTracked(path)
	r.note(question{isTracked, path}, nil, fmt.Sprint(tracked), err)
	return tracked, err
}

func (r *Reader) observations() []observation {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return slices.Clip(r.log)
}

// Contents gives the path and the bytes of each file that has been read so far.
func (r *Reader) Contents() iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		for _, o := range r.observations() {
			if o.data != nil && !yield(o.path, o.data) {
				return
			}
		}
	}
}

// HasAskedFor reports whether the file with a real path has been read or looked for.
func (r *Reader) HasAskedFor(real string) bool {
	return slices.ContainsFunc(r.observations(), func(o observation) bool {
		return (o.method == read || o.method == stat) && r.Files.RealPath(o.path) == real
	})
}

// holdIn reports whether other files give the same answers. It stops at the first that differs,
// so it asks nothing that the work itself would not have asked of those files.
func holdIn(from files.Files, log []observation) bool {
	again := Record(from)
	for i, was := range log {
		again.ask(was.question)
		if is := again.log[i]; is.answer != was.answer || !bytes.Equal(is.data, was.data) {
			return false
		}
	}
	return true
}

// ask leaves the outcome in the record.
func (r *Reader) ask(q question) {
	switch q.method {
	case read:
		_, _ = r.Read(q.path)
	case readNamed:
		_, _ = r.ReadNamed(q.path)
	case list:
		_, _ = r.List(q.path)
	case stat:
		_, _ = r.Stat(q.path)
	case realPath:
		r.RealPath(q.path)
	case isTracked:
		_, _ = r.IsTracked(q.path)
	}
}
