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

// Built is the result of a builder. It is immutable: its methods return new values.
type Built struct {
	// Sources hold the objects as they would be applied. No two units share a *Source.
	Sources []*yamltext.Source
	// Maps has a source map for each source that was built. Any other source is a file as it was written.
	Maps map[*yamltext.Source]SourceMap
	// ChartCRDs marks the sources from a chart's crds/. Helm applies them first, and keeps them out of the release.
	ChartCRDs map[*yamltext.Source]bool
	// ChartName is the name of the first chart that the build rendered, if any.
	ChartName string
	// AsksForKinds means that a chart's templates ask which kinds exist, so a new cluster may get fewer objects.
	AsksForKinds bool
	// Definitions hold CRDs that are not applied with the objects, but define their kinds.
	Definitions []*yamltext.Source
	// Dropped matches the objects that their controller never applies, such as one that a later object replaces.
	Dropped []func(*manifest.Object) bool
	// Skipped matches the objects that their controller is told to leave alone. They may still be in the cluster.
	Skipped []func(*manifest.Object) bool

	// Findings are the faults found while building. They include the reason for whatever is missing.
	Findings []finding.Finding
	Missing  Missing
	// HasPlaceholders means that a ${VAR} in the objects replaces a value that is unknown or secret.
	HasPlaceholders bool
	// LacksValues means that a chart, rendered with only its defaults, has written empty values into deployers.
	LacksValues bool
	// LacksValuesFile means that a chart was rendered without one of its sources of values, which may enable objects.
	LacksValuesFile bool
	// StubSearches find where the objects hold a stub for a random value or the time. Each may have to build again.
	StubSearches []func() []finding.Finding
	Secret       SecretValues
	// Reviews are the checks that run only when linting. A Helm release has one even if it was not rendered.
	Reviews []Review

	// Reads has the real paths of the files and folders that a controller builds from. They are not also judged alone.
	Reads []string
	// MayRead has the real paths that a deployer which was not followed may build from. A * matches any text.
	MayRead []string
	// Inputs match the real paths of the files that go into the build. Only the language server calls them.
	Inputs []func(real string) bool
	// RemoteItems lists the items that slipway pull must fetch for the build, whether or not they are cached already.
	RemoteItems []cache.Item
	// Postponed has the input texts of the parts whose build was put off by a load.Focus.
	Postponed Texts
	// Functions are the Slipway configurations that the kustomizations list, bases first.
	Functions []Function
	// Calls are the runs of those functions.
	Calls []Call
}

// FromSource returns a build of one source. It copies the source, which may serve other builds too.
// The source map is nil for a file as it was written.
func FromSource(source *yamltext.Source, sourceMap SourceMap) Built {
	own := *source
	return Built{Sources: []*yamltext.Source{&own}, Maps: map[*yamltext.Source]SourceMap{&own: sourceMap}}
}

// Merge joins several builds into one, in order.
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
		all.HasPlaceholders = all.HasPlaceholders || part.HasPlaceholders
		all.LacksValues = all.LacksValues || part.LacksValues
		all.LacksValuesFile = all.LacksValuesFile || part.LacksValuesFile
		all.StubSearches = append(all.StubSearches, part.StubSearches...)
		all.Secret.add(part.Secret)
		all.Reviews = append(all.Reviews, part.Reviews...)
		all.Reads = append(all.Reads, part.Reads...)
		all.MayRead = append(all.MayRead, part.MayRead...)
		all.Inputs = append(all.Inputs, part.Inputs...)
		all.RemoteItems = append(all.RemoteItems, part.RemoteItems...)
		all.Postponed = append(all.Postponed, part.Postponed...)
		all.Functions = append(all.Functions, part.Functions...)
		all.Calls = append(all.Calls, part.Calls...)
	}
	return all
}

// Transform replaces each source with the result of change, which also returns the map that leads back.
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

// Relocate applies move to every location: those of the findings, and those that the source maps return.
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
	moved.Functions = nil
	for _, f := range b.Functions {
		moved.Functions = append(moved.Functions, f.relocate(move))
	}
	moved.Calls = nil
	for _, c := range b.Calls {
		moved.Calls = append(moved.Calls, c.relocate(move))
	}
	return moved
}

// Abbreviate replaces the path of a virtual folder with a shorter name in the findings' messages.
func (b Built) Abbreviate(folder, name string) Built {
	b.Findings = slices.Clone(b.Findings)
	for i, f := range b.Findings {
		b.Findings[i] = f.WithMessage(strings.ReplaceAll(f.Message(), folder, name))
	}
	return b
}

// Without returns the build without the unwanted sources.
func (b Built) Without(unwanted func(*yamltext.Source) bool) Built {
	b.Sources = slices.DeleteFunc(slices.Clone(b.Sources), unwanted)
	return b
}

// WithoutObjects returns the build without any sources, for when its objects go into another build.
func (b Built) WithoutObjects() Built {
	b.Sources = nil
	b.Maps = nil
	b.ChartCRDs = nil
	return b
}

// OnlyObjects returns the sources with their maps, and nothing else of the build.
func (b Built) OnlyObjects() Built {
	return Built{Sources: b.Sources, Maps: b.Maps, ChartCRDs: b.ChartCRDs}
}

// IsChartCRD reports whether an object that was parsed from one of the sources comes from a chart's crds/.
func (b Built) IsChartCRD(o *manifest.Object) bool { return b.ChartCRDs[o.Tree.Document.Source] }

// Mentions reports whether any source contains the text.
func (b Built) Mentions(text string) bool {
	return slices.ContainsFunc(b.Sources, func(source *yamltext.Source) bool {
		return bytes.Contains(source.Text, []byte(text))
	})
}

// Objects parses all the sources.
func (b Built) Objects() []*manifest.Object { return manifest.NewBatch(b.Sources...).Objects() }

// ForOutput prepares a build for printing, where it must be complete or else have no objects at all.
// The reasons for its gaps get rules that cannot be turned off, so nobody gets an output that lacks objects.
func (b Built) ForOutput() Built {
	if b.Missing != TheBuild {
		for _, search := range b.StubSearches {
			if found := search(); found != nil {
				b = Merge(b, Failed(found...))
			}
		}
	}
	hasFatalGap := b.Missing == SomeObjects && slices.ContainsFunc(b.Findings, finding.Finding.BlocksOutput)
	if b.Missing == TheBuild || hasFatalGap {
		b = Merge(b.WithoutObjects(), Failed())
	}
	b.Findings = slices.Clone(b.Findings)
	for i, f := range b.Findings {
		b.Findings[i] = f.ForOutput()
	}
	return b
}
