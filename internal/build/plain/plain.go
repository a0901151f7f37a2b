// Package plain makes one unit of the files that no other builder has claimed.
// It skips the files in folders that hold no manifests.
package plain

import (
	"cmp"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/base/parallel"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/templated"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// The unit's name says whether it came from folders or only from named files. So a single file,
// such as the output of kubectl get, is not paired with a repository's loose files alone.
const (
	walkedName     = "plain files"
	NamedFilesUnit = "named files"
)

// Claim takes every file, and so must be asked last.
func Claim(input *load.Input) ([]unit.Task, error) {
	claimed := slices.Clone(input.Unclaimed)
	input.Claim(func(load.File) bool { return true })
	outcomes, err := readAll(input, claimed)
	if err != nil {
		return nil, err
	}
	var built unit.Built
	name := NamedFilesUnit
	for i, o := range outcomes {
		switch {
		case o.source != nil:
			built.Sources = append(built.Sources, o.source)
		case o.leftOut != nil:
			built.Findings = append(built.Findings, o.leftOut...)
			built.Missing = unit.SomeObjects
		case o.isUnsupported:
			input.Unsupported = append(input.Unsupported, claimed[i])
			continue
		default:
			input.Unrecognized = append(input.Unrecognized, claimed[i])
			input.PassOverUnlessRead(claimed[i].Real)
			continue
		}
		if claimed[i].Walked {
			name = walkedName
		}
	}
	if len(built.Sources) == 0 && len(built.Findings) == 0 {
		return nil, nil
	}
	build := func() (unit.Built, error) { return built, nil }
	return []unit.Task{{Placement: unit.Placement{Name: name}, Build: build}}, nil
}

// outcome is what becomes of a file. It is zero for a file that is skipped.
type outcome struct {
	// source is set for a file of manifests.
	source *yamltext.Source
	// leftOut says why a file that may have objects was not taken.
	leftOut []finding.Finding
	// isUnsupported marks a file that may deploy something, but cannot be built.
	isUnsupported bool
}

// readAll reads the files in parallel, and decides what becomes of each.
func readAll(input *load.Input, claimed []load.File) ([]outcome, error) {
	outcomes, err := parallel.Try(input.Context, claimed, func(f load.File) (outcome, error) {
		source, err := read(input, f)
		if why, isUnavailable := unit.Unavailable(err, input.DisplayPath); isUnavailable {
			return leftOut(input, why), nil
		}
		return outcome{source: source}, err
	})
	if err != nil {
		return nil, err
	}
	var sources []*yamltext.Source
	for _, o := range outcomes {
		sources = append(sources, cmp.Or(o.source, &yamltext.Source{}))
	}
	yamltext.ShareAliasLimit(sources)
	parallel.Each(len(claimed), func(i int) {
		if outcomes[i].leftOut == nil {
			outcomes[i] = recognize(input, claimed[i], sources[i])
		}
	})
	return outcomes, nil
}

func read(input *load.Input, f load.File) (*yamltext.Source, error) {
	if f.Unwanted || f.Outside != nil {
		return &yamltext.Source{}, nil
	}
	readFile := input.Files.ReadNamed
	if f.Walked {
		readFile = input.Files.Read
	}
	data, err := readFile(f.Path)
	if err = cmp.Or(err, files.CheckContent(f.Path, data)); err != nil {
		return nil, err
	}
	return yamltext.NewFile(input.PathOf(f.Real), f.Real, data)
}

func recognize(input *load.Input, f load.File, source *yamltext.Source) outcome {
	switch {
	case f.Unwanted:
	case f.Outside != nil:
		return leftOut(input, unit.NotRead("this link", f.Outside).In(finding.Location{File: f.Path}))
	case isHelmfile(source) && !files.IsStream(input.Files, f.Path): // an unsupported file is read again later
		if input.OwnOutput {
			return outcome{leftOut: []finding.Finding{releasesLeftOut(source)}}
		}
		return outcome{isUnsupported: true}
	case f.Walked:
		return recognizeWalked(input, source)
	default:
		return outcome{source: source}
	}
	return outcome{}
}

// leftOut returns the outcome for a file that could not be read.
// That is an error if the objects are to be printed, since the output may lack some.
func leftOut(input *load.Input, why finding.Finding) outcome {
	if input.OwnOutput {
		why = why.WithRule(finding.LeftOut)
	}
	return outcome{leftOut: []finding.Finding{why}}
}

func recognizeWalked(input *load.Input, source *yamltext.Source) outcome {
	found, sign := findObjects(source)
	isForCluster := found && !isForTool(source.Text) && !isYTT(source)
	switch {
	case isForCluster && sign.IsManifest():
		return outcome{source: source}
	case input.OwnOutput:
		const consequence = "the output would lack the objects of this file"
		return outcome{leftOut: reportIfHasObjects(source, finding.LeftOut, consequence)}
	}
	return outcome{isUnsupported: isForCluster && sign == templated.Unclear}
}
