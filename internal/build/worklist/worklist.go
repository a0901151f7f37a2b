// Package worklist runs the builders over an input until nothing is left to build.
package worklist

import (
	"fmt"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/argocd"
	"github.com/slipway-krm/slipway/internal/build/flux"
	"github.com/slipway-krm/slipway/internal/build/gitops"
	"github.com/slipway-krm/slipway/internal/build/helm"
	"github.com/slipway-krm/slipway/internal/build/kustomize"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/plain"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
)

// builders are asked for their files in this order, so plain files are whatever the others leave.
var builders = []unit.Builder{
	kustomize.Builder,
	helm.Builder,
	plain.Builder,
}

// followers build what the objects of other units name.
var followers = []gitops.Follower{
	flux.Follower,
	argocd.Follower,
}

// Build makes the units of an input. Their order depends on the input alone.
func Build(input *load.Input) ([]*unit.Unit, error) {
	var tasks []unit.Task
	for _, builder := range builders {
		tasks = append(tasks, builder.Claim(input)...)
	}
	units, err := unit.RunAll(tasks)
	if err != nil || !input.IsFollowed() {
		return units, err
	}
	if units, err = gitops.Follow(input, followers, units); err != nil {
		return nil, err
	}
	return kustomize.SetAsideUnlisted(input, units), nil
}

// Unchecked says what the input may deploy besides the units that were built of it.
func Unchecked(input *load.Input, units []*unit.Unit) []finding.Finding {
	findings := append(plain.Unchecked(input, units), gitops.Unfollowed(input, followers, units)...)
	if input.IndexErr != nil {
		f := finding.New(finding.Unchecked, "%s", input.IndexErr)
		findings = append(findings, f.WithHelp("so all ignored files were read too; leave out those that are not deployed with --exclude"))
	}
	return findings
}

// Read loads and builds objects that are consulted but not judged, such as a previous state. No paths give no units.
func Read(from files.Files, paths []string, options load.Options) (*load.Input, []*unit.Unit, error) {
	if len(paths) == 0 {
		return nil, nil, nil
	}
	input, err := load.List(options.Confine(from, paths), paths, options)
	if err != nil {
		return nil, nil, err
	}
	units, err := Build(input)
	return input, units, err
}

// ReadWhole is Read for objects that must all be readable, since the verdicts that rest on them would be wrong otherwise.
func ReadWhole(from files.Files, paths []string, options load.Options) ([]*unit.Unit, error) {
	options.Unfollowed = true
	_, units, err := Read(from, paths, options)
	for _, u := range units {
		if gaps := u.Gaps(); len(gaps) > 0 {
			site, cause := gaps[0].Site(), strings.TrimSuffix(gaps[0].Message()+"; "+gaps[0].Help(), "; ")
			return nil, fmt.Errorf("%s:%d: %s", site.File, max(1, site.Span.Line), cause)
		}
	}
	return units, err
}
