package kustomize

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/base/shell"
	"github.com/slipway-krm/slipway/internal/base/suggest"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/kube/secret"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

const doesNotBuild = "the kustomization does not build: %s"

// obstacles are the faults that are known to stop a build before it starts.
func (l *layer) obstacles() (findings []finding.Finding) {
	if !l.isReadable() {
		findings = l.faults()
	} else if l.err != nil {
		findings = l.fieldFaults()
	}
	for _, entry := range l.missing {
		findings = append(findings, l.missingEntry(entry))
	}
	findings = append(findings, l.remoteObstacles()...)
	for _, f := range l.settings {
		findings = append(findings, f.faults()...)
	}
	for _, p := range l.patches() {
		for _, fault := range p.faults {
			fault = fault.WithHelp(strings.TrimSuffix("it is in a patch; "+fault.Help(), "; "))
			// A patch that cannot be read does not say whether it is for a Secret.
			findings = append(findings, fault.In(p.inFile(fault.Site().Place)).OnSecret())
		}
	}
	return findings
}

// fieldFaults says where and why kustomize cannot decode the kustomization, which its own error does not.
func (l *layer) fieldFaults() (findings []finding.Finding) {
	for _, root := range l.roots() {
		for _, fault := range yamlnode.Decode(root.Node, &types.Kustomization{}) {
			steps := root.Steps(fault.Node)
			if fault.Unknown && strings.EqualFold(fault.Meant, steps[len(steps)-1].Key()) {
				continue // kustomize ignores the case of field names
			}
			findings = append(findings, finding.New(finding.KustomizeBuild, doesNotBuild, fault.Message).WithHelp(fault.Help).At(root.Site(steps)))
		}
	}
	if findings == nil {
		return []finding.Finding{l.refusal(l, buildError{text: l.err.Error()}).At(l.siteOf(""))}
	}
	return findings
}

// entryName quotes an entry, unless that may be a secret literal in the wrong list.
func entryName(entry string, site finding.Site) string {
	if document := site.Span.Document; document == nil || !secret.Read(document.Parse()).IsPublic(site.Span) {
		return "the file that this entry names"
	}
	return strconv.Quote(entry)
}

func (l *layer) missingEntry(entry string) finding.Finding {
	site, path := l.siteOf(entry), l.pathOf(entry)
	switch {
	case files.IsFolder(l.from, path) && load.KustomizationIn(l.from, path) == "":
		return finding.New(finding.KustomizeBuild, "the folder %q has no kustomization", entry).At(site)
	case files.Exists(l.from, path):
		return finding.New(finding.KustomizeBuild, "%q is not a file that kustomize can read here", entry).At(site)
	}
	siblings, _ := l.from.List(filepath.Dir(path)) // without them there is only no hint
	var names []string
	for _, sibling := range siblings {
		names = append(names, sibling.Name())
	}
	return finding.New(finding.KustomizeBuild, "%s does not exist", entryName(entry, site)).At(site).WithHelp(suggest.DidYouMean(filepath.Base(path), names))
}

// siteOf finds a key or a value in a kustomization, or else gives its start.
func (l *layer) siteOf(entry string) finding.Site {
	site := finding.Site{Place: finding.Place{File: l.path}}
	if documents := l.content().documents; len(documents) > 0 {
		site.Span = yamltext.Span{Document: documents[0].Document, Line: 1, Column: 1}
	}
	for _, root := range l.roots() {
		at := root.Node
		yamlnode.Walk(at, func(key string, n *yaml.Node) bool {
			if entry != "" && at == root.Node && key != "name" && (key == entry || n.Value == entry || withoutKey(n.Value) == entry) {
				at = n
			}
			return true
		})
		if at != root.Node || root != l.added {
			site = root.Site(root.Steps(at))
		}
	}
	return site
}

type placedNeed struct {
	need
	layer *layer
}

// unbuildable says what a kustomization needs that only the kustomize program has.
func unbuildable(root *layer, needs ...placedNeed) finding.Finding {
	var what []string
	var flags string
	for _, n := range needs {
		if !slices.Contains(what, n.what) {
			what, flags = append(what, n.what), flags+n.flags
		}
	}
	folder, command := filepath.Dir(root.path), root.command(flags)
	f := finding.New(finding.Unchecked, "the kustomization in %s needs %s, so it was not built", folder, strings.Join(what, " and "))
	f = f.At(needs[0].layer.siteOf(needs[0].entry)).WithHelp("to check it: " + command + " | slipway lint")
	return f.Lacking(folder, finding.RunKustomize).Stopping(finding.KustomizeBuild, "to render it: "+command+" | slipway render")
}

// command is what a user would type into a shell to build the kustomization.
func (l *layer) command(flags string) string {
	return "kustomize build " + flags + shell.Quote(filepath.Dir(l.path))
}

// failure turns kustomize's error into a finding, and looks for the line that it is about.
func (p *project) failure(root *layer, err error) finding.Finding {
	failed := parseError(err)
	blamed := cmp.Or(p.layers[failed.folder], root)
	if strings.Contains(failed.text, copyRefusal) {
		return blamed.copiesTooMuch()
	}
	if strings.Contains(failed.text, "is not in or below") {
		return unbuildable(root, placedNeed{need{blamed.entryOutside(), "files outside its folder", "--load-restrictor LoadRestrictionsNone "}, blamed})
	}
	place := blamed.placeOfCause(failed)
	if directive, found := blamed.firstDirective(); found && strings.Contains(failed.text, "MalformedYAML") {
		place = finding.PlaceOf(directive)
	}
	if blamed != root {
		place.Origin = root.path
	}
	return blamed.refusal(root, failed).In(place)
}

// refusal passes an error of kustomize's on, as far as that is known to be safe.
func (l *layer) refusal(root *layer, failed buildError) finding.Finding {
	wording := failed.wording(l.from.RealPath("."), slices.ContainsFunc(root.all(), (*layer).mayMakeSecrets))
	if wording == "" {
		f := finding.New(finding.KustomizeBuild, doesNotBuild, "kustomize's message is left out, since it may quote a Secret")
		return f.WithHelp("to read it: " + root.command(""))
	}
	return finding.New(finding.KustomizeBuild, doesNotBuild, wording)
}

// firstDirective finds a line such as %YAML 1.2, which kustomize takes for a broken document.
func (l *layer) firstDirective() (at yamltext.Span, found bool) {
	for _, f := range slices.Concat(l.resources, l.settings) {
		for _, d := range f.content().documents {
			if d.Opening() == yamltext.AfterDirective {
				return d.OpeningSpan(), true
			}
		}
	}
	return at, false
}

// entryOutside is the first entry that names a file above the kustomization's folder.
func (l *layer) entryOutside() string {
	for _, entry := range slices.Concat(l.Resources, l.settingEntries(), l.dataEntries()) {
		path := l.from.RealPath(l.pathOf(entry))
		if below, err := filepath.Rel(l.folder, path); err == nil && !filepath.IsLocal(below) && files.IsFile(l.from, path) {
			return entry
		}
	}
	return ""
}

// namingKeys have the values by which kustomize's messages name what failed.
var namingKeys = []string{"name", "path", "from", "fieldPath", "fieldPaths", "resources", "bases", "components", "patchesStrategicMerge", "apiVersion", "envs"}

// placeOfCause finds the longest name, in the kustomization or its patches, that the error mentions.
func (l *layer) placeOfCause(failed buildError) finding.Place {
	place, longest := l.siteOf("").Place, 0
	message := failed.gist(l.from.RealPath("."))
	search := func(o *manifest.Object, placeOf func([]yamlnode.Step) finding.Place) {
		yamlnode.Walk(o.Node, func(key string, n *yaml.Node) bool {
			isNamed := slices.Contains(namingKeys, key) && mentions(message, n.Value)
			isBadLiteral := key == "literals" && strings.Contains(failed.text, "invalid literal source "+n.Value+", ")
			if len(n.Value) > longest && (isNamed || isBadLiteral) {
				place, longest = placeOf(o.Steps(n)), len(n.Value)
			}
			return key != "spec" && key != "value" && key != "data" && key != "stringData"
		})
	}
	for _, file := range append([]*file{l.file}, l.settings...) {
		for _, root := range file.roots() {
			search(root, root.Place)
		}
	}
	for _, p := range l.patches() {
		if p.Object != nil && p.inline != nil {
			search(p.Object, p.place)
		}
	}
	return place
}

// mentions reports whether a name stands in a message as a word of its own.
func mentions(message, name string) bool {
	if name == "" || !strings.Contains(message, name) {
		return false
	}
	found, _ := regexp.MatchString(`(^|[^\w-])`+regexp.QuoteMeta(name)+`($|[^\w/-])`, message)
	return found
}
