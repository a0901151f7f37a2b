package files

import (
	"sync"
)

// budget counts the bytes that have been read, to enforce MaxInput.
type budget struct {
	mutex   sync.Mutex
	spent   int64
	charged map[string]bool
}

// charge counts a file, unless it was counted before. A file that does not fit is refused and costs nothing.
func (b *budget) charge(realPath string, size int64) error {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.charged[realPath] {
		return nil
	}
	if b.spent+size > MaxInput {
		return ErrTooLarge
	}
	if b.charged == nil {
		b.charged = map[string]bool{}
	}
	b.spent += size
	b.charged[realPath] = true
	return nil
}

func (b *budget) left() int64 {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return MaxInput - b.spent
}
