// Package plain makes one unit of the files that no other builder has claimed.
// Of a folder's files, it passes over those that hold no manifests.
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
const walkedName, NamedName = "plain files", "named files"

// Claim takes every file, and so must be asked last.
func Claim(input *load.Input) ([]unit.Task, error) {
	claimed := slices.Clone(input.Unclaimed)
	input.Claim(func(load.File) bool { return true })
	readings, err := parallel.Try(input.Context, claimed, func(f load.File) (reading, error) {
		source, err := read(input, f)
		if why, isUnavailable := unit.Unavailable(err, input.DisplayPath); isUnavailable {
			return leftOut(input, why), nil
		}
		return reading{source: source}, err
	})
	if err != nil {
		return nil, err
	}
	var sources []*yamltext.Source
	for _, r := range readings {
		sources = append(sources, cmp.Or(r.source, &yamltext.Source{}))
	}
	yamltext.ShareAliasLimit(sources)
	parallel.Each(len(claimed), func(i int) {
		if readings[i].leftOut == nil {
			readings[i] = recognize(input, claimed[i], sources[i])
		}
	})

	var built unit.Built
	name := NamedName
	for i, r := range readings {
		switch {
		case r.source != nil:
			built.Sources = append(built.Sources, r.source)
		case r.leftOut != nil:
			built.Findings = append(built.Findings, r.leftOut...)
			built.Missing = unit.SomeObjects
		case r.doubtful:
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

// reading is what becomes of a file. It is zero for one that is passed over.
type reading struct {
	source   *yamltext.Source
	leftOut  []finding.Finding
	doubtful bool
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

func recognize(input *load.Input, f load.File, source *yamltext.Source) reading {
	switch {
	case f.Unwanted:
	case f.Outside != nil:
		return leftOut(input, unit.NotRead("this link", f.Outside).In(finding.Location{File: f.Path}))
	case isHelmfile(source) && !files.IsStream(input.Files, f.Path): // a doubtful file is read again
		if input.OwnOutput {
			return reading{leftOut: []finding.Finding{releasesLeftOut(source)}}
		}
		return reading{doubtful: true}
	case f.Walked:
		return recognizeWalked(input, source)
	default:
		return reading{source: source}
	}
	return reading{}
}

// leftOut is for a file that was not read. That is an error if the objects are to be printed, since the output may lack some.
func leftOut(input *load.Input, why finding.Finding) reading {
	if input.OwnOutput {
		why = why.WithRule(finding.LeftOut)
	}
	return reading{leftOut: []finding.Finding{why}}
}

func recognizeWalked(input *load.Input, source *yamltext.Source) reading {
	found, sign := findObjects(source)
	isForCluster := found && !isForTool(source.Text) && !isYTT(source)
	switch {
	case isForCluster && sign.IsOfManifest():
		return reading{source: source}
	case input.OwnOutput:
		return reading{leftOut: ifItHasObjects(source, finding.LeftOut, "the output would lack the objects of this file")}
	}
	return reading{doubtful: isForCluster && sign == templated.Unclear}
}
