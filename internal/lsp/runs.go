package lsp

import (
	"context"
	"maps"
	"slices"

	"go.lsp.dev/protocol"

	"github.com/slipway-krm/slipway/fn"
)

// run is one analysis of a folder, with the documents as they were when it was queued.
type run struct {
	documents documents
	cancel    context.CancelFunc
	// done is closed when the run has finished or given up.
	done chan struct{}

	// A finished run has an analysis or an error.
	analysis *fn.Analysis
	err      error
	// diagnostics has one entry for each finding, in the report's order, or else for each error in the configuration.
	diagnostics []diagnostic
	// standsAlone is set for a file outside the workspace folders that is worth linting by itself.
	standsAlone bool
}

// queue runs work once all the work queued before it is done.
func (s *server) queue(work func()) {
	before := s.idle
	done := make(chan struct{})
	s.idle = done
	go func() {
		defer close(done)
		<-before
		work()
	}()
}

// restartAll restarts every folder, since any may read the changed file. Those that contain the file go first.
func (s *server) restartAll(changed string) {
	s.updateLoneFiles()
	var later, lone []*folder
	for _, f := range s.folders {
		switch {
		case f.isLone: // last, since the other folders decide whether it is shown
			lone = append(lone, f)
		case f.contains(changed):
			s.restart(f, changed)
		default:
			later = append(later, f)
		}
	}
	for _, f := range append(later, lone...) {
		s.restart(f, changed)
	}
}

// restart cancels a folder's run, and queues a new one.
func (s *server) restart(f *folder, changed string) {
	f.cancelRun()
	// A finished run's context is never cancelled, since its source maps do their work on first use.
	ctx, cancel := context.WithCancel(context.Background())
	r := &run{documents: maps.Clone(s.documents), cancel: cancel, done: make(chan struct{})}
	f.latest = r
	f.changed[changed] = true
	s.queue(func() {
		defer close(r.done)
		if ctx.Err() == nil {
			r.analysis, r.err = recovering(func() (*fn.Analysis, error) { return r.analyze(ctx, f) })
			s.finish(f, r)
		}
	})
}

func (f *folder) cancelRun() {
	if f.latest != nil && f.isWaiting() {
		f.latest.cancel()
	}
}

func (r *run) analyze(ctx context.Context, f *folder) (*fn.Analysis, error) {
	project := f.project
	texts := r.documents.texts()
	r.standsAlone = f.isLone && fn.StandsAlone(f.path, texts[f.path])
	analysis, err := project.Analyze(ctx, texts)
	if err != nil {
		r.diagnostics = configDiagnostics(err, project.Folder)
		return nil, err
	}
	r.diagnostics = diagnosticsOf(analysis.Report.Findings, newLocator(project.Folder, analysis, r.documents))
	return analysis, nil
}

// finish publishes a run's results, unless a newer one has been queued.
func (s *server) finish(f *folder, r *run) {
	s.mutex.Lock()
	if f.latest != r || f.ctx.Err() != nil {
		s.mutex.Unlock()
		return
	}
	failure := r.failure()
	before := f.finished.failure()
	// A failure's text may change with each keystroke, so show a changed failure only after a change on the disk.
	isNewFailure := failure != "" && (before == "" || failure != before && f.changed[anyFile])
	f.finished = r
	if r.analysis != nil {
		f.analyzed = r
	}
	clear(f.changed)
	isShown := s.isShown(f)
	s.mutex.Unlock()
	if isShown && isNewFailure {
		s.showMessage(protocol.MessageTypeError, failure)
	}
	s.publish()
}

// failure returns the message to show for a run's error. It is empty if there is none, or an open file shows it.
func (r *run) failure() string {
	if r == nil || r.err == nil {
		return ""
	}
	if slices.ContainsFunc(r.diagnostics, func(d diagnostic) bool { return r.documents[d.file] != nil }) {
		return ""
	}
	return r.err.Error()
}
