package helm

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"

	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/build/helm/charts"
	"github.com/slipway-krm/slipway/internal/build/helm/templates"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/hook"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// document is one YAML document of a template's output.
type document struct {
	// name is the template's, as Helm has it.
	name   string
	member *member
	output *templates.Output
	// from is the offset of text in the output, and at is its offset in the printed text.
	from, at int
	// header is the offset of its "# Source:" comment in the printed text.
	header int
	text   string
	kind   string
	isHook bool
}

func isNotes(name string) bool { return strings.HasSuffix(name, "NOTES.txt") }

// addDocuments adds what helm template prints: the objects in the order of an install, and then the hooks.
func (r *rendering) addDocuments(result *templates.Result) {
	var documents []*document
	for _, m := range r.members {
		for name := range m.Templates {
			name = path.Join(m.processed.ChartFullPath(), name)
			if output := result.Outputs[name]; output != nil && !isNotes(name) {
				documents = append(documents, split(document{name: name, member: m, output: output})...)
			}
		}
	}
	slices.SortFunc(documents, func(a, b *document) int { return cmp.Or(cmp.Compare(a.name, b.name), a.from-b.from) })
	documents = slices.DeleteFunc(documents, r.leavesOut)
	slices.SortStableFunc(documents, inInstallOrder)
	if len(documents) == 0 {
		return
	}
	metadata := r.members[0].Files[charts.MetadataName]
	source := &yamltext.Source{Name: metadata.Path, SortsAs: metadata.Source.SortsAs}
	for _, d := range documents {
		d.header = len(source.Text) + len("---\n")
		source.Text = fmt.Appendf(source.Text, "---\n# Source: %s\n", strings.ReplaceAll(d.name, "\n", " "))
		d.at = len(source.Text)
		source.Text = append(append(source.Text, d.text...), '\n')
	}
	r.built = unit.Merge(r.built, unit.FromSource(source, r))
	r.printed = source
	r.documents = documents
}

// split cuts an output at each line that starts with ---, as Helm does, even if more text follows on that line.
func split(whole document) (documents []*document) {
	rest := strings.TrimLeftFunc(whole.output.Text, unicode.IsSpace)
	rest = strings.TrimPrefix(rest, "---")
	for rest != "" {
		d := whole
		rest = strings.TrimLeftFunc(rest, unicode.IsSpace)
		d.from = len(whole.output.Text) - len(rest)
		if strings.HasPrefix(rest, "---") && strings.HasSuffix(whole.output.Text[:d.from], "\n") {
			rest = rest[len("---"):]
			continue
		}
		if end := strings.Index(rest, "\n---"); end >= 0 {
			d.text = rest[:end+1]
			rest = rest[end+len("\n---"):]
		} else {
			d.text = rest
			rest = ""
		}
		if hasContent(d.text) {
			d.kind = kindOf(d.text)
			documents = append(documents, &d)
		}
	}
	return documents
}

func hasContent(text string) bool {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line != "" && line[0] != '#' {
			return true
		}
	}
	return false
}

// kindOf returns a document's kind. It parses the text only if that has no line that starts with "kind:".
func kindOf(text string) string {
	for line := range strings.Lines(text) {
		if kind, ok := strings.CutPrefix(line, "kind:"); ok {
			kind, _, _ = strings.Cut(kind, "#")
			return strings.Trim(kind, " \t\r\n\"'")
		}
	}
	if object := objectOf(text); object != nil {
		return object.Kind
	}
	return ""
}

func objectOf(text string) *manifest.Object {
	if objects := manifest.NewBatch(&yamltext.Source{Text: []byte(text)}).Objects(); len(objects) == 1 {
		return objects[0]
	}
	return nil
}

// leavesOut reports whether a document is a hook that the release skips, or that Helm itself drops.
// It also sets isHook.
func (r *rendering) leavesOut(d *document) bool {
	if !strings.Contains(d.text, hook.Annotation) {
		return false
	}
	object := objectOf(d.text)
	if object == nil {
		return false
	}
	h := hook.Of(object)
	if h == nil {
		return false
	}
	d.isHook = true
	isUnknown := func(event string) bool { return !slices.Contains(hook.Events, event) }
	if i := slices.IndexFunc(h.Events, isUnknown); i >= 0 {
		f := finding.New(finding.Unchecked, "Helm leaves this %s out, since it knows no hook %q", d.kind, h.Events[i])
		if !d.member.pulled {
			location := r.locationOfOrigin(originIn(d.output, d.from+strings.Index(d.text, hook.Annotation)))
			r.report(f.WithHelp(suggest.DidYouMean(h.Events[i], hook.Events)).In(location))
		}
		return true
	}
	return r.SkipHooks || r.SkipTests && (h.At("test") || h.At("test-success"))
}

func inInstallOrder(a, b *document) int {
	rank := func(d *document) int {
		kinds := releaseutil.InstallOrder
		rank := slices.Index(kinds, d.kind)
		if rank < 0 {
			rank = len(kinds)
		}
		if d.isHook {
			rank += len(kinds) + 1
		}
		return rank
	}
	return cmp.Or(rank(a)-rank(b), cmp.Compare(a.kind, b.kind))
}

// addCRDs adds the files of crds/, which are not templates. Even if they are not applied, they define their kinds.
func (r *rendering) addCRDs() {
	parts := []unit.Built{r.built}
	seen := map[*charts.File]bool{}
	for _, m := range r.members {
		for _, file := range m.CRDs() {
			if seen[file] {
				continue
			}
			seen[file] = true
			parts = append(parts, r.crdsIn(file, m))
		}
	}
	r.built = unit.Merge(parts...)
}

func (r *rendering) crdsIn(file *charts.File, m *member) unit.Built {
	crds := unit.FromSource(file.Source, nil)
	crds.ChartCRDs = map[*yamltext.Source]bool{crds.Sources[0]: true}
	switch {
	case !r.IncludeCRDs:
		return unit.Built{Definitions: crds.Sources}
	case !m.pulled:
		return crds
	}
	return crds.Relocate(func(location finding.Location) finding.Location {
		location = m.editable(location)
		location.QuietUpTo = finding.Warning
		return location
	})
}
