package lsp

import (
	"context"
	"time"

	"go.lsp.dev/protocol"
)

const (
	// pausePerPoll is how many times a poll's duration to pause after it. That keeps polling
	// to a small share of a core, however many files there are.
	pausePerPoll = 50
	minPollPause = 500 * time.Millisecond
	// maxPollPause matters when a poll was only delayed, as on a busy machine or one that went to sleep.
	maxPollPause = 3 * time.Second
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
	// After a panic, start a run too: it makes the same check of the disk, and reports the panic.
	if (hasChanged || err != nil) && f.ctx.Err() == nil {
		s.restart(f, anyFile)
	}
}

// DidChangeWatchedFiles only saves the wait for the next poll.
func (s *server) DidChangeWatchedFiles(context.Context, *protocol.DidChangeWatchedFilesParams) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.restartAll(anyFile)
	return nil
}
