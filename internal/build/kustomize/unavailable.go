package kustomize

import (
	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
)

// unavailable returns a finding for each file of a kustomization whose content is not available, as in Git LFS.
func (b *build) unavailable(l *layer) (findings []finding.Finding) {
	var errs []error
	for _, f := range l.parsedFiles() {
		errs = append(errs, f.content().err)
	}
	for _, f := range l.data {
		_, err := l.from.Read(f.path)
		errs = append(errs, err)
	}
	for _, args := range l.generatorArgs() {
		for _, entry := range args.EnvSources {
			if f := l.filesByEntry[entry]; f != nil {
				text, _ := l.from.Read(f.path) // the loop over the data has this error
				errs = append(errs, files.CheckContent(f.path, text))
			}
		}
	}
	for _, err := range errs {
		if f, isUnavailable := unit.Unavailable(err, b.input.DisplayPath); isUnavailable {
			findings = append(findings, f)
		}
	}
	return findings
}
