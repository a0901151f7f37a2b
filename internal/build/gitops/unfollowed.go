package gitops

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/base/shell"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
)

// Unfollowed returns a finding for each deployer in a file that the user has named, unless a root reaches that file.
// Such a deployer is not followed, since its sources and values are in other files.
func Unfollowed(input *load.Input, controllers []Controller, units []*unit.Unit) (findings []finding.Finding) {
	if !slices.ContainsFunc(input.Listed, func(f load.File) bool { return !f.Walked && f.Real != files.Stdin }) {
		return nil
	}
	for _, u := range units {
		if !u.IsPlain() || u.Cluster != "" {
			continue
		}
		for _, d := range deployersIn(u, controllers) {
			real := input.Files.RealPath(d.Tree.Document.Source.Name)
			if !input.IsNamed(real) {
				continue
			}
			top := input.DisplayPath(cmp.Or(input.Files.CheckoutOf(filepath.Dir(real)), input.Files.RealPath(".")))
			const message = "what this %s deploys was not checked, since its file was named alone"
			f := d.Finding(finding.Unchecked, d.Get("kind"), message, d.Kind).WithField("")
			f = f.WithHelp("to check it: slipway lint " + shell.Quote(top))
			findings = append(findings, f.WithMissingInput(d.String(), finding.NameFolder))
		}
	}
	return findings
}
