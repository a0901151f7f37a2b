package snapshot

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"slices"
	"sync"

	"github.com/slipway-krm/slipway/internal/base/files"
)

// Reader records each read, listing and miss that passes through it. It is safe for concurrent use.
// It keeps only the questions, since a Snapshot beneath it can repeat the answers.
type Reader struct {
	files.Files

	mutex sync.Mutex
	asked map[question]bool
	// log has each question once, in the order in which they were first asked.
	log []question
}

// Record returns a Reader that has recorded nothing yet.
func Record(from files.Files) *Reader { return &Reader{Files: from, asked: map[question]bool{}} }

// question is one call of a method of files.Files.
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

// note records a question, and returns the files that are to answer it.
func (r *Reader) note(method method, path string) files.Files {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if q := (question{method, path}); !r.asked[q] {
		r.asked[q] = true
		r.log = append(r.log, q)
	}
	return r.Files
}

// Read implements files.Files.
func (r *Reader) Read(path string) ([]byte, error) { return r.note(read, path).Read(path) }

// ReadNamed implements files.Files.
func (r *Reader) ReadNamed(path string) ([]byte, error) {
	return r.note(readNamed, path).ReadNamed(path)
}

// List implements files.Files.
func (r *Reader) List(path string) ([]fs.DirEntry, error) { return r.note(list, path).List(path) }

// Stat implements files.Files.
func (r *Reader) Stat(path string) (fs.FileInfo, error) { return r.note(stat, path).Stat(path) }

// RealPath implements files.Files.
func (r *Reader) RealPath(path string) string { return r.note(realPath, path).RealPath(path) }

// IsTracked implements files.Files.
func (r *Reader) IsTracked(path string) (bool, error) { return r.note(isTracked, path).IsTracked(path) }

func (r *Reader) questions() []question {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return slices.Clip(r.log)
}

// Contents yields the path and the bytes of each file that has been read so far.
func (r *Reader) Contents() iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		for _, q := range r.questions() {
			if q.method != read && q.method != readNamed {
				continue
			}
			if a := q.ask(r.Files); a.failure == "" && !yield(q.path, a.data) {
				return
			}
		}
	}
}

// HasAskedFor reports whether the file at a real path has been read or looked for.
func (r *Reader) HasAskedFor(real string) bool {
	return slices.ContainsFunc(r.questions(), func(q question) bool {
		return (q.method == read || q.method == stat) && r.Files.RealPath(q.path) == real
	})
}

// answer is the result of a question, in a form that can be compared.
// It leaves out what differs between the disk and a revision for equal files, such as times and permissions.
type answer struct {
	question
	data    []byte
	failure string
}

func (q question) ask(from files.Files) answer {
	data, err := q.dataIn(from)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return answer{question: q, failure: "absent"}
	case err != nil:
		return answer{question: q, failure: err.Error()}
	}
	return answer{question: q, data: data}
}

func (q question) dataIn(from files.Files) (data []byte, _ error) {
	switch q.method {
	case read:
		return from.Read(q.path)
	case readNamed:
		return from.ReadNamed(q.path)
	case list:
		entries, err := from.List(q.path)
		for _, entry := range entries {
			data = append(data, entry.Type().String()+entry.Name()+"/"...)
		}
		return data, err
	case stat:
		info, err := from.Stat(q.path)
		if err != nil {
			return nil, err
		}
		if !info.Mode().IsRegular() {
			return []byte(info.Mode().Type().String()), nil
		}
		return fmt.Append(nil, info.Size()), nil
	case isTracked:
		tracked, err := from.IsTracked(q.path)
		return fmt.Append(nil, tracked), err
	}
	return []byte(from.RealPath(q.path)), nil
}

func (r *Reader) answers() (answers []answer) {
	for _, q := range r.questions() {
		answers = append(answers, q.ask(r.Files))
	}
	return answers
}

// answersHold reports whether other files give the same answers. It stops at the first answer that differs,
// so it asks nothing that the work itself would not have asked of those files.
func answersHold(from files.Files, answers []answer) bool {
	return !slices.ContainsFunc(answers, func(was answer) bool {
		now := was.ask(from)
		return now.failure != was.failure || !bytes.Equal(now.data, was.data)
	})
}
