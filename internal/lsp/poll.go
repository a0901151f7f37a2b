package lsp

import (
	"context"
	"time"

	"go.lsp.dev/protocol"
)

const (
	// pausePerPoll keeps polling to a small share of a core, however many files there are.
	pausePerPoll = 50
	// The longest pause is for a poll that was only held up, as on a busy machine or one that went to sleep.
	minPollPause, maxPollPause = 500 * time.Millisecond, 3 * time.Second
)

// poll notices changes on the disk. Editors cannot be relied on for that: Neovim on Linux watches no files.
func (s *server) poll(f *folder) {
	for pause := minPollPause; ; {
		select {
		case <-f.ctx.Done():
			return
		case <-time.After(pause):
		}
		start := time.Now()
		s.restartIfChanged(f)
		pause = min(max(minPollPause, pausePerPoll*time.Since(start)), maxPollPause)
	}
}

func (s *server) restartIfChanged(f *folder) {
	s.mutex.Lock()
	isWaiting := f.isWaiting()
	s.mutex.Unlock()
	if isWaiting {
		return
	}
	hasChanged, err := recovering(func() (bool, error) { return f.project.HasChanged(), nil })
	s.mutex.Lock()
	defer s.mutex.Unlock()
	// A run starts with the same look at the disk, and reports a panic.
	if (hasChanged || err != nil) && f.ctx.Err() == nil {
		s.restart(f, anyFile)
	}
}

// DidChangeWatchedFiles only spares the wait for the next poll.
func (s *server) DidChangeWatchedFiles(context.Context, *protocol.DidChangeWatchedFilesParams) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.restartAll(anyFile)
	return nil
}
