package main

import (
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"
)

// progress keeps one line of a terminal up to date during a long run.
type progress struct {
	done, total atomic.Int64
	// These count while charts are explored, which comes before the documents.
	charts, explored, tried atomic.Int64
	// stop erases the line. It may be called more than once.
	stop func()
}

const (
	progressDelay    = time.Second            // before the line is first shown
	progressInterval = 100 * time.Millisecond // between updates
)

// startProgress starts updating the line, if shown is set. after is time.After, or a test's clock.
func startProgress(terminal io.Writer, shown bool, after func(time.Duration) <-chan time.Time) *progress {
	p := &progress{stop: func() {}}
	if !shown {
		return p
	}
	stopping := make(chan struct{})
	stopped := make(chan struct{})
	p.stop = sync.OnceFunc(func() {
		close(stopping)
		<-stopped
	})
	go func() {
		defer close(stopped)
		for wait := progressDelay; ; wait = progressInterval {
			select {
			case <-stopping:
				if wait != progressDelay {
					_, _ = fmt.Fprint(terminal, "\r\x1b[K")
				}
				return
			case <-after(wait):
				_, _ = fmt.Fprint(terminal, "\r\x1b[K", p.line())
			}
		}
	}()
	return p
}

func (p *progress) count(total int) (done func()) {
	p.total.Store(int64(total))
	return func() { p.done.Add(1) }
}

func (p *progress) countCharts(total int) (tried, explored func()) {
	p.charts.Store(int64(total))
	return func() { p.tried.Add(1) }, func() { p.explored.Add(1) }
}

func (p *progress) line() string {
	switch {
	case p.total.Load() > 0:
		return fmt.Sprintf("checked %d of %d documents", p.done.Load(), p.total.Load())
	case p.charts.Load() > 0:
		const format = "explored %d of %d charts, with %d sets of values"
		return fmt.Sprintf(format, p.explored.Load(), p.charts.Load(), p.tried.Load())
	}
	return "reading and building..."
}
