package unit

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/build/cache"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// Built is what a builder returns. Nobody changes it after that: its methods give new values.
type Built struct {
	// Sources have the objects as they would be applied. No other unit has the same Source value.
	Sources []*yamltext.Source
	// Maps has a source map for each source that was built. Any other source is a file as it was written.
	Maps map[*yamltext.Source]SourceMap
	// ChartCRDs has those of the sources that are files of a chart's crds/. Helm applies them first, and keeps them out of the release.
	ChartCRDs map[*yamltext.Source]bool
	// ChartName is that of the first chart that was rendered for it, if there is one.
	ChartName string
	// AsksForKinds says that a chart's templates ask which kinds the cluster has, so a new one may get fewer objects.
	AsksForKinds bool
	// Definitions have CRDs that are not applied with the objects, but define their kinds.
	Definitions []*yamltext.Source
	// Dropped has tests for the objects that their controller never applies, such as one that a later object replaces.
	Dropped []func(*manifest.Object) bool
	// Skipped has tests for the objects that their controller is told to leave to others. They may be in the cluster.
	Skipped []func(*manifest.Object) bool

	// Findings are those of the build. They include the reason for what is missing.
	Findings []finding.Finding
	Missing  Missing
	// Placeholders says that a ${VAR} in the objects stands for a value that is not at hand, or is secret.
	Placeholders bool
	// LacksValues says that a chart on its bare defaults has written empty values into objects that deploy others.
	LacksValues bool
	// LacksValuesFile says that a chart was rendered without a whole source of values, which may switch objects on.
	LacksValuesFile bool
	// StandIns report where the objects hold a stand-in for chance or the clock. Each may have to build again.
	StandIns []func() []finding.Finding
	Secret   SecretValues
	// Reviews has the checks that only linting pays for. A release of a chart has one even if it was not rendered.
	Reviews []Review

	// Reads has the real paths of the files and folders that a controller builds from. They are not also judged alone.
	Reads []string
	// MayRead has the real paths that a deployer which was not followed may build from. A * in one stands for any text.
	MayRead []string
	// Inputs has tests for the real paths of the files that go into the build. Only an editor asks them.
	Inputs []func(real string) bool
	// Wants has what only slipway pull can fetch for the build, whether or not it has.
	Wants []cache.Item
	// Postponed has the texts of the parts that a focus has put off.
	Postponed Texts
	// Functions are the Slipway configurations that the kustomizations list, bases first. Calls are their runs.
	Functions []Function
	Calls     []Call
}

// Mapped is a build of one source. It has a copy, since the source may serve other builds too.
// The source map is nil for a file as it was written.
func Mapped(source *yamltext.Source, sourceMap SourceMap) Built {
	own := *source
	return Built{Sources: []*yamltext.Source{&own}, Maps: map[*yamltext.Source]SourceMap{&own: sourceMap}}
}

// Merge gives all that some builds have, in their order.
func Merge(parts ...Built) Built {
	all := Built{Maps: map[*yamltext.Source]SourceMap{}, ChartCRDs: map[*yamltext.Source]bool{}}
	for _, part := range parts {
		all.Sources = append(all.Sources, part.Sources...)
		maps.Copy(all.Maps, part.Maps)
		maps.Copy(all.ChartCRDs, part.ChartCRDs)
		all.ChartName = cmp.Or(all.ChartName, part.ChartName)
		all.AsksForKinds = all.AsksForKinds || part.AsksForKinds
		all.Definitions = append(all.Definitions, part.Definitions...)
		all.Dropped = append(all.Dropped, part.Dropped...)
		all.Skipped = append(all.Skipped, part.Skipped...)
		all.Findings = append(all.Findings, part.Findings...)
		all.Missing = max(all.Missing, part.Missing)
		all.Placeholders = all.Placeholders || part.Placeholders
		all.LacksValues = all.LacksValues || part.LacksValues
		all.LacksValuesFile = all.LacksValuesFile || part.LacksValuesFile
		all.StandIns = append(all.StandIns, part.StandIns...)
		all.Secret.add(part.Secret)
		all.Reviews = append(all.Reviews, part.Reviews...)
		all.Reads = append(all.Reads, part.Reads...)
		all.MayRead = append(all.MayRead, part.MayRead...)
		all.Inputs = append(all.Inputs, part.Inputs...)
		all.Wants = append(all.Wants, part.Wants...)
		all.Postponed = append(all.Postponed, part.Postponed...)
		all.Functions = append(all.Functions, part.Functions...)
		all.Calls = append(all.Calls, part.Calls...)
	}
	return all
}

// Transform gives each source the text that a function makes of it, with the map that leads back.
func (b Built) Transform(change func(*yamltext.Source) (*yamltext.Source, SourceMap)) Built {
	changed := b.WithoutObjects()
	changed.Maps = map[*yamltext.Source]SourceMap{}
	changed.ChartCRDs = map[*yamltext.Source]bool{}
	for _, old := range b.Sources {
		source, sourceMap := change(old)
		changed.Sources = append(changed.Sources, source)
		changed.Maps[source] = sourceMap
		if b.ChartCRDs[old] {
			changed.ChartCRDs[source] = true
		}
	}
	return changed
}

// Relocate passes each place, of the findings and from the source maps, through a function.
func (b Built) Relocate(move func(finding.Location) finding.Location) Built {
	moved := b.Transform(func(source *yamltext.Source) (*yamltext.Source, SourceMap) {
		inner := b.MapOf(source)
		return source, MapFunc(func(at Field) finding.Location { return inner.Locate(at).Moved(move) })
	})
	moved.Findings = nil
	for _, f := range b.Findings {
		moved.Findings = append(moved.Findings, f.Moved(move))
	}
	moved.Reviews = nil
	for _, review := range b.Reviews {
		moved.Reviews = append(moved.Reviews, review.relocate(move))
	}
	moved.Functions, moved.Calls = nil, nil
	for _, f := range b.Functions {
		moved.Functions = append(moved.Functions, f.relocate(move))
	}
	for _, c := range b.Calls {
		moved.Calls = append(moved.Calls, c.relocate(move))
	}
	return moved
}

// Abbreviate gives a made-up folder a shorter name in the messages.
func (b Built) Abbreviate(folder, name string) Built {
	b.Findings = slices.Clone(b.Findings)
	for i, f := range b.Findings {
		b.Findings[i] = f.WithMessage(strings.ReplaceAll(f.Message(), folder, name))
	}
	return b
}

// Without leaves some sources out.
func (b Built) Without(unwanted func(*yamltext.Source) bool) Built {
	b.Sources = slices.DeleteFunc(slices.Clone(b.Sources), unwanted)
	return b
}

// WithoutObjects has all but the sources, for a build whose objects go into another.
func (b Built) WithoutObjects() Built {
	b.Sources, b.Maps, b.ChartCRDs = nil, nil, nil
	return b
}

// OnlyObjects has the sources and what belongs to them, and nothing else of the build.
func (b Built) OnlyObjects() Built {
	return Built{Sources: b.Sources, Maps: b.Maps, ChartCRDs: b.ChartCRDs}
}

// IsChartCRD reports whether an object that was parsed from one of the sources comes from a chart's crds/.
func (b Built) IsChartCRD(o *manifest.Object) bool { return b.ChartCRDs[o.Tree.Document.Source] }

// Mentions reports whether some text stands anywhere in the sources.
func (b Built) Mentions(text string) bool {
	return slices.ContainsFunc(b.Sources, func(source *yamltext.Source) bool { return bytes.Contains(source.Text, []byte(text)) })
}

// Objects parses all the sources.
func (b Built) Objects() []*manifest.Object { return manifest.NewBatch(b.Sources...).Objects() }

// ForOutput is the build for those who print it, and want it whole or not at all.
// Nobody can turn off the rules that its gaps then have, and get an output that lacks objects.
func (b Built) ForOutput() Built {
	if b.Missing != TheBuild {
		for _, search := range b.StandIns {
			if found := search(); found != nil {
				b = Merge(b, Failed(found...))
			}
		}
	}
	if b.Missing == TheBuild || b.Missing == SomeObjects && slices.ContainsFunc(b.Findings, finding.Finding.StopsOutput) {
		b = Merge(b.WithoutObjects(), Failed())
	}
	b.Findings = slices.Clone(b.Findings)
	for i, f := range b.Findings {
		b.Findings[i] = f.ForOutput()
	}
	return b
}
