package kustomize

import (
	"cmp"
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/base/shell"
	"github.com/slipway-krm/slipway/internal/build/load"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/kube/secret"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

const doesNotBuild = "the kustomization does not build: %s"

// obstaclesIn lists the faults of a layer that are known to stop a build before it starts.
func (b *build) obstaclesIn(l *layer) (findings []finding.Finding) {
	if !l.isReadable() {
		findings = l.faults()
	} else if l.err != nil || l.strictErr != nil && !b.readsLoosely(l) {
		findings = l.fieldFaults()
	}
	findings = slices.Concat(findings, l.absentBases(), l.refused, flatMap(l.settings, (*file).faults))
	for _, p := range l.patches() {
		for _, fault := range p.faults {
			fault = fault.WithHelp(strings.TrimSuffix("it is in a patch; "+fault.Help(), "; "))
			// A patch that cannot be read does not say whether it is for a Secret.
			findings = append(findings, fault.In(p.inFile(fault.Location())).OnSecret())
		}
	}
	return findings
}

func (b *build) missingEntries(l *layer) (findings []finding.Finding) {
	for _, entry := range l.missing {
		if !b.isPreprocessed() || !l.mayBeMadeFirst(entry) {
			findings = append(findings, l.missingEntry(entry))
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
			findings = append(findings, finding.New(finding.KustomizeBuild, doesNotBuild, fault.Message).WithHelp(fault.Help).At(root.NodeLocation(steps)))
		}
	}
	if findings != nil {
		return findings
	}
	refusal := l.refusal(buildError{text: cmp.Or(l.err, l.strictErr).Error()}).At(l.nodeLocationOf(""))
	if l.CheckEmpty() != nil { // all its entries may have been commented out
		refusal = refusal.InContext()
	}
	return []finding.Finding{refusal}
}

// entryName quotes an entry, unless that may be a secret literal in the wrong list.
func entryName(entry string, site finding.NodeLocation) string {
	if document := site.Span.Document; document == nil || !secret.Read(document.Parse()).IsPublic(site.Span) {
		return "the file that this entry names"
	}
	return strconv.Quote(entry)
}

func (l *layer) missingEntry(entry string) finding.Finding {
	site, path := l.nodeLocationOf(entry), l.pathOf(entry)
	switch {
	case files.IsFolder(l.from, path) && load.KustomizationIn(l.from, path) == "":
		f := finding.New(finding.KustomizeBuild, "the folder %q has no kustomization", entry).At(site)
		for _, name := range manifest.KustomizationNames {
			if omission := files.OmissionOf(l.from, filepath.Join(path, name)); omission != nil {
				return unit.Omitted(f, omission)
			}
		}
		return f
	case files.Exists(l.from, path):
		return finding.New(finding.KustomizeBuild, "%q is not a file that kustomize can read here", entry).At(site)
	}
	absent := finding.New(finding.KustomizeBuild, "%s does not exist", entryName(entry, site))
	absent = absent.At(site).WithHelp(load.NearName(l.from, path))
	if omission := files.OmissionOf(l.from, path); omission != nil {
		return unit.Omitted(absent, omission)
	}
	if !filepath.IsLocal(entry) {
		return absent.InContext()
	}
	return absent
}

// nodeLocationOf finds a key or a value in a kustomization, or else gives its start.
func (l *layer) nodeLocationOf(entry string) finding.NodeLocation {
	site := finding.NodeLocation{Location: finding.Location{File: l.path}}
	if documents := l.content().documents; len(documents) > 0 {
		site.Span = yamltext.Span{Document: documents[0].Document, Line: 1, Column: 1}
	}
	for _, root := range append(l.roots(), l.renderSettings()...) {
		at := root.Node
		yamlnode.Walk(at, func(key string, n *yaml.Node) bool {
			if entry != "" && at == root.Node && key != "name" && (key == entry || n.Value == entry || withoutKey(n.Value) == entry) {
				at = n
			}
			return true
		})
		if at != root.Node || root.Tree != nil {
			site = root.NodeLocation(root.Steps(at))
		}
	}
	return site
}

// need is an entry that only the kustomize program can follow.
type need struct {
	layer *layer
	entry string
	feature
}

// feature is something that the program has, with the flags that turn it on.
type feature struct{ what, flags string }

var (
	network      = feature{"the network", ""}
	helmProgram  = feature{"Helm", "--enable-helm "}
	plugins      = feature{"a plugin", "--enable-alpha-plugins --enable-exec "}
	otherFolders = feature{"files outside its folder", "--load-restrictor LoadRestrictionsNone "}
)

// unbuildable says what a kustomization needs that only the kustomize program has.
func (l *layer) unbuildable(needs ...need) finding.Finding {
	var what []string
	var flags string
	for _, n := range needs {
		if !slices.Contains(what, n.what) {
			what, flags = append(what, n.what), flags+n.flags
		}
	}
	folder, command := filepath.Dir(l.path), l.command(flags)
	f := finding.New(finding.Unchecked, "the kustomization in %s needs %s, so it was not built", folder, strings.Join(what, " and "))
	f = f.At(needs[0].layer.nodeLocationOf(needs[0].entry)).WithHelp("to check it: " + command + " | slipway lint")
	return f.Lacking(folder, finding.RunKustomize).Stopping(finding.KustomizeBuild, "to render it: "+command+" | slipway render")
}

// command is what a user would type into a shell to build the kustomization.
func (l *layer) command(flags string) string {
	return "kustomize build " + flags + shell.Quote(filepath.Dir(l.path))
}

// failure turns kustomize's error into a finding, and looks for the line that it is about.
func (b *build) failure(err error) finding.Finding {
	if known, isKnown := errors.AsType[finding.Finding](err); isKnown {
		return known
	}
	failed := parseError(err)
	failed.text = b.withURLs(failed.text)
	blamed := cmp.Or(b.byFolder[failed.folder], b.root)
	if strings.Contains(failed.text, copyRefusal) {
		return blamed.copiesTooMuch()
	}
	if strings.Contains(failed.text, "is not in or below") {
		return b.root.unbuildable(need{blamed, blamed.entryOutside(), otherFolders})
	}
	location := blamed.locationOfCause(failed)
	if directive, found := blamed.firstDirective(); found && strings.Contains(failed.text, "MalformedYAML") {
		location = finding.LocationOf(directive)
	}
	if blamed != b.root {
		location = b.root.asOriginOf(location)
	}
	return b.root.refusal(failed, b.rendered()...).In(location)
}

// refusal passes an error of kustomize's on, as far as that is known to be safe.
func (l *layer) refusal(failed buildError, rendered ...*file) finding.Finding {
	read := append(flatMap(l.all(), (*layer).parsedFiles), rendered...)
	wording := failed.wording(l.from.RealPath("."), slices.ContainsFunc(read, (*file).mayHoldSecrets))
	if wording == "" {
		f := finding.New(finding.KustomizeBuild, doesNotBuild, "kustomize's message is left out, since it may quote a Secret")
		return f.WithHelp("to read it: " + l.command(""))
	}
	return finding.New(finding.KustomizeBuild, doesNotBuild, wording)
}

// firstDirective finds a line such as %YAML 1.2, which kustomize takes for a broken document.
func (l *layer) firstDirective() (at yamltext.Span, found bool) {
	for _, f := range l.manifests() {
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
		if f := l.named[entry]; f != nil && !isURL(entry) && !files.Holds(l.folder, f.real) {
			return entry
		}
	}
	return ""
}

// namingKeys have the values by which kustomize's messages name what failed.
var namingKeys = []string{"name", "path", "from", "fieldPath", "fieldPaths", "resources", "bases", "components", "patchesStrategicMerge", "apiVersion", "envs"}

// locationOfCause finds the longest name, in the kustomization or its patches, that the error mentions.
func (l *layer) locationOfCause(failed buildError) finding.Location {
	location, longest := l.nodeLocationOf("").Location, 0
	message := failed.gist(l.from.RealPath("."))
	search := func(o *manifest.Object, locationOf func([]yamlnode.Step) finding.Location) {
		yamlnode.Walk(o.Node, func(key string, n *yaml.Node) bool {
			isNamed := slices.Contains(namingKeys, key) && mentions(message, n.Value)
			isBadLiteral := key == "literals" && strings.Contains(failed.text, "invalid literal source "+n.Value+", ")
			if len(n.Value) > longest && (isNamed || isBadLiteral) {
				location, longest = locationOf(o.Steps(n)), len(n.Value)
			}
			return key != "spec" && key != "value" && key != "data" && key != "stringData"
		})
	}
	for _, root := range append(l.file.roots(), flatMap(l.settings, (*file).roots)...) {
		search(root, root.Location)
	}
	for _, p := range l.patches() {
		if p.Object != nil && p.inline != nil {
			search(p.Object, p.location)
		}
	}
	return location
}

// mentions reports whether a name stands in a message as a word of its own.
func mentions(message, name string) bool {
	if name == "" || !strings.Contains(message, name) {
		return false
	}
	found, _ := regexp.MatchString(`(^|[^\w-])`+regexp.QuoteMeta(name)+`($|[^\w/-])`, message)
	return found
}

// componentAlone says why a component is not judged as built: its patches and references need the objects of its parent.
func (l *layer) componentAlone() finding.Finding {
	const message = "only the resources of this component were checked, since no kustomization in the input uses it"
	f := finding.New(finding.Unchecked, message)
	return f.WithHelp("run slipway lint on a kustomization that does").At(l.nodeLocationOf(types.ComponentKind))
}

// stoppingOutput makes the findings of a new build a failure for those who would print it.
func stoppingOutput(built unit.Built) unit.Built {
	for i, f := range built.Findings {
		if !f.StopsOutput() {
			built.Findings[i] = f.Stopping(finding.KustomizeBuild, "")
		}
	}
	return built
}
