package files

import "sync"

// Rereadable gives a tree in which stdin and pipes can be read again, for a run that builds its input more than once.
func Rereadable(from Files) Files { return &rereadable{Files: from} }

type rereadable struct {
	Files
	// streams has a func() ([]byte, error) for each path.
	streams sync.Map
}

func (r *rereadable) ReadNamed(path string) ([]byte, error) {
	if path != Stdin && !IsStream(r.Files, path) {
		return r.Files.ReadNamed(path)
	}
	read, _ := r.streams.LoadOrStore(path, sync.OnceValues(func() ([]byte, error) { return r.Files.ReadNamed(path) }))
	return read.(func() ([]byte, error))()
}

// Changed gives a tree in which some files have other bytes. They go by their real paths, and stdin by Stdin.
func Changed(from Files, texts map[string][]byte) Files { return changed{from, texts} }

type changed struct {
	Files
	texts map[string][]byte
}

func (c changed) Read(path string) ([]byte, error) {
	if text, found := c.texts[c.RealPath(path)]; found {
		return text, nil
	}
	return c.Files.Read(path)
}

func (c changed) ReadNamed(path string) ([]byte, error) {
	name := path
	if path != Stdin {
		name = c.RealPath(path)
	}
	if text, found := c.texts[name]; found {
		return text, nil
	}
	return c.Files.ReadNamed(path)
}
