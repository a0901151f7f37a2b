package kustomize

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

const doesNotBuild = "the kustomization does not build: %s"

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
		return b.root.unbuildable(requirement{blamed, blamed.entryOutside(), otherFolders})
	}
	location := blamed.locateCause(failed)
	if directive, found := blamed.firstDirective(); found && strings.Contains(failed.text, "MalformedYAML") {
		location = finding.LocationOf(directive)
	}
	if blamed != b.root {
		location = b.root.withOrigin(location)
	}
	return b.root.refusal(failed, b.rendered()...).In(location)
}

// refusal returns a finding with kustomize's error, or with as much of it as is known to hold no secret.
func (l *layer) refusal(failed buildError, rendered ...*file) finding.Finding {
	read := append(flatMap(l.all(), (*layer).parsedFiles), rendered...)
	wording := failed.safeMessage(l.from.RealPath("."), slices.ContainsFunc(read, (*file).mayHoldSecrets))
	if wording == "" {
		const reason = "kustomize's message is left out, since it may quote a Secret"
		return finding.New(finding.KustomizeBuild, doesNotBuild, reason).WithHelp("to read it: " + l.command(""))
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

// entryOutside returns the first entry that names a file outside the kustomization's folder, or "".
func (l *layer) entryOutside() string {
	for _, entry := range slices.Concat(l.Resources, l.settingEntries(), l.dataEntries()) {
		if f := l.filesByEntry[entry]; f != nil && !isURL(entry) && !files.Contains(l.folder, f.real) {
			return entry
		}
	}
	return ""
}

// namingKeys are the keys whose values kustomize's messages use to name what failed.
var namingKeys = []string{
	"name", "path", "from", "fieldPath", "fieldPaths", "resources", "bases", "components",
	"patchesStrategicMerge", "apiVersion", "envs",
}

// locateCause finds the longest name, in the kustomization or its patches, that the error mentions.
func (l *layer) locateCause(failed buildError) finding.Location {
	location := l.nodeLocationOf("").Location
	longest := 0
	message := failed.summary(l.from.RealPath("."))
	search := func(o *manifest.Object, locationOf func([]yamlnode.Step) finding.Location) {
		yamlnode.Walk(o.Node, func(key string, n *yaml.Node) bool {
			isNamed := slices.Contains(namingKeys, key) && mentions(message, n.Value)
			isBadLiteral := key == "literals" && strings.Contains(failed.text, "invalid literal source "+n.Value+", ")
			if len(n.Value) > longest && (isNamed || isBadLiteral) {
				location = locationOf(o.Steps(n))
				longest = len(n.Value)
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

// mentions reports whether a message contains a name as a word of its own.
func mentions(message, name string) bool {
	if name == "" || !strings.Contains(message, name) {
		return false
	}
	found, _ := regexp.MatchString(`(^|[^\w-])`+regexp.QuoteMeta(name)+`($|[^\w/-])`, message)
	return found
}

// markFatalForOutput marks the findings of a new build as errors for commands that print it. It changes them in place.
func markFatalForOutput(built unit.Built) unit.Built {
	for i, f := range built.Findings {
		if !f.BlocksOutput() {
			built.Findings[i] = f.BlockingOutput(finding.KustomizeBuild, "")
		}
	}
	return built
}
