package define

import (
	"cmp"
	"path/filepath"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/stage"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// nearest keeps the targets in plain files that share the deepest folder with the word's file.
// Plain files are all one unit, but their folders may be meant for different clusters.
func (s *search) nearest(targets []stage.Target) []stage.Target {
	for folder := s.File; len(targets) > 1 && folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		near := slices.DeleteFunc(slices.Clone(targets), func(t stage.Target) bool {
			return t.Unit.IsPlain() && !files.Contains(folder, s.Input.Files.RealPath(t.Tree.Document.Source.Name))
		})
		if len(near) > 0 {
			return near
		}
	}
	return targets
}

// locationOfObject returns the line of an object's name, or else where it starts, such as at a generator's entry.
func (s *search) locationOfObject(t stage.Target) finding.Location {
	// A source map leads from a name to whatever has changed it, which may be far from the object.
	start := t.Unit.Locate(unit.FieldAt(t.Object, nil))
	if original := t.Unit.Original(t.Object); original != nil {
		start.Span = original.Location(original.Steps(original.Get("metadata", "name"))).Span
		return start
	}
	start = s.inTemplate(start.InWorkTree())
	name := s.inTemplate(t.Unit.LocateKey(t.Object, t.Get("metadata", "name")).InWorkTree())
	if name.File == start.File && name.Span.Line > start.Span.Line {
		return name
	}
	return start
}

// inTemplate returns the template line that writes a field, in place of the location of a value, or of the line that
// brings in a pulled chart. It keeps the location if that template line is pulled and only includes another template.
func (s *search) inTemplate(location finding.Location) finding.Location {
	if len(location.Templates) == 0 || location.Templates[0].Document == nil {
		return location
	}
	outermost := finding.LocationOf(location.Templates[0])
	isPulled := s.Input.Cache.Contains(s.Input.Files, outermost.File)
	if !s.Input.CanOpen(outermost.File) || isPulled && len(location.Templates) > 1 {
		return location
	}
	return outermost
}

// keyOrPort finds a key of a ConfigMap or a Secret, or a port of a Service by its name or number. It may return nil.
func keyOrPort(o *manifest.Object, name string) (found *yaml.Node) {
	for _, key := range []string{"port", "name"} {
		yamlnode.Select(o.Node, []string{"spec", "ports", "*", key}, func(n *yaml.Node) {
			if n.Value == name {
				found = cmp.Or(found, n)
			}
		})
	}
	return cmp.Or(o.Get("stringData", name), o.Get("data", name), o.Get("binaryData", name), found)
}
