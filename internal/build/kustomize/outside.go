package kustomize

import (
	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
)

// outsideEntry is an entry that leads beyond the boundary of the run.
type outsideEntry struct {
	entry   string
	refusal *files.OutsideError
	// isFolder says that it stands for a base, which kustomize takes from anywhere.
	isFolder bool
}

// noteOutside reports whether an entry leads beyond the boundary, and if so records it.
func (l *layer) noteOutside(entry string, isFolder bool) bool {
	refusal := files.Outside(l.from, l.pathOf(entry))
	if refusal != nil {
		l.outside = append(l.outside, outsideEntry{entry, refusal, isFolder})
	}
	return refusal != nil
}

// outsideObstacles are errors where kustomize or the controller refuses the entry too, and otherwise unchecked.
func (p *project) outsideObstacles(l *layer) (findings []finding.Finding) {
	for _, o := range l.outside {
		site := l.siteOf(o.entry)
		what := entryName(o.entry, site)
		var f finding.Finding
		switch {
		case p.request != nil:
			f = unit.NotInSource(what, o.refusal)
		case o.isFolder && !o.refusal.InGit:
			f = unit.NotRead(what, o.refusal)
		default:
			help := "from outside its folder, kustomize takes only a base, and by a relative path; " + o.refusal.Help()
			f = finding.New(finding.KustomizeBuild, "%s %s", what, o.refusal.Reason()).WithHelp(help)
		}
		findings = append(findings, f.At(site))
	}
	return findings
}
