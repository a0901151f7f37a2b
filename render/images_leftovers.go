package render

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/host"
	"github.com/slipway-krm/slipway/internal/kube/image"
	"github.com/slipway-krm/slipway/internal/kube/imagetable"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/kube/secret"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// leftovers searches one object for text that the settings would have changed if it were known to be an image.
type leftovers struct {
	*imageEditor
	object   *manifest.Object
	images   []imagetable.Field
	findings []finding.Finding
}

// findLeftovers reports the text of an edited object that still names an old image or registry.
func (e *imageEditor) findLeftovers(object *manifest.Object, images []imagetable.Field) []finding.Finding {
	l := leftovers{imageEditor: e, object: object, images: images}
	for _, field := range images {
		l.checkField(field)
	}
	for key, value := range yamlnode.Entries(object.Node) {
		switch key {
		case "apiVersion", "kind", "status":
		case "metadata":
			l.search("", yamlnode.Get(value, "annotations"))
		default:
			l.search(key, value)
		}
	}
	return l.findings
}

func (l *leftovers) checkField(field imagetable.Field) {
	if field.NameIsGuess {
		now := field.Image()
		if to, _, _ := l.rewrite(now, l.rules.inScope(l.object, field.ContainerName)); !field.Accepts(to) {
			const message = "this stays %s, since only the chart knows how its values make up the name"
			help := "change the values with a patch, so that they give " + to.String()
			l.report(field.NodeToBlame(), help, message, now)
			return
		}
	}
	l.checkMirrored(field)
}

func (l *leftovers) report(at *yaml.Node, help, format string, args ...any) {
	f := l.object.Finding(finding.ImageStays, at, format, args...)
	l.findings = append(l.findings, f.WithHelp(help))
}

func (l *leftovers) checkMirrored(field imagetable.Field) {
	if l.mirrors.targets[everyRegistry] == "" {
		return
	}
	if now := field.Image(); strings.TrimSpace(now.Name) != "" && l.mirrors.misses(l.fullName(now.Name)) {
		const message = "%q is not mirrored, since it does not say which registry it is in"
		l.report(field.NodeToBlame(), "", message, now.String())
	}
}

// search checks all strings in n. The label of a string hints at whether it is an image: it is the string's key,
// the name of its environment variable, or the flag before it.
func (l *leftovers) search(label string, n *yaml.Node) {
	switch {
	case n == nil:
	case n.Kind == yaml.ScalarNode:
		l.check(label, n)
	case n.Kind == yaml.SequenceNode:
		itemLabel := label
		for _, item := range n.Content {
			l.search(itemLabel, item)
			itemLabel = label
			if strings.HasPrefix(item.Value, "-") && !strings.Contains(item.Value, "=") {
				itemLabel = item.Value
			}
		}
	case label == "images" && isImagesEntry(n) && !secret.Is(l.object.Node):
		l.checkEntry(n)
	default:
		for key, value := range yamlnode.Entries(n) {
			switch key {
			case "apiVersion", "apiGroup", "apiGroups", "description", "labels", "matchLabels":
			case host.LastAppliedAnnotation:
			case "value", "default":
				l.search(yamlnode.TextAt(n, "name"), value)
			default:
				l.search(key, value)
			}
		}
	}
}

// isImagesEntry reports whether a mapping looks like an entry of kustomize's images, as a Flux Kustomization has them.
func isImagesEntry(n *yaml.Node) bool {
	return yamlnode.Get(n, "newTag") != nil || yamlnode.Get(n, "newName") != nil
}

// checkEntry checks the image that an entry of kustomize's images produces, since the entry overrides the files.
func (l *leftovers) checkEntry(entry *yaml.Node) {
	name := yamlnode.TextAt(entry, "name")
	result := image.Split(cmp.Or(yamlnode.TextAt(entry, "newName"), name))
	result.Tag = cmp.Or(yamlnode.TextAt(entry, "newTag"), result.Tag)
	result.Digest = yamlnode.TextAt(entry, "digest")
	// A rule may know the image by the name that the entry matches.
	matched := image.Reference{Name: image.Split(name).Name, Tag: result.Tag, Digest: result.Digest}
	mention := image.Mention{Reference: result, Likely: true}
	if l.isOutdated(mention) || l.isChangedByRule(matched, image.Qualify(matched.Name)) {
		l.report(entry, "edit it by hand, or with a patch", "this entry still gives %s", result)
	}
}

func (l *leftovers) check(label string, n *yaml.Node) {
	if n.Tag != yamlnode.StringTag || label == "image" && l.isImage(n) {
		return
	}
	var names []string
	for mention := range image.Mentions(label, n.Value) {
		if l.isOutdated(mention) && !l.isImageWithin(n, mention) {
			names = append(names, mention.String())
		}
	}
	if len(names) == 0 || l.isImage(n) {
		return
	}
	slices.Sort(names)
	what := strings.Join(slices.Compact(names), ", ")
	if secret.Is(l.object.Node) {
		what = "an old registry or image"
	}
	const help = "change it with a patch or, if the whole value is an image, add its path to imageFields"
	l.report(n, help, "this still names %s", what)
}

func (l *leftovers) isImage(n *yaml.Node) bool {
	return slices.ContainsFunc(l.images, func(field imagetable.Field) bool { return field.HasNode(n) })
}

// isImageWithin reports whether a word in a block of Helm values is a known image,
// whose registry may be on another line.
func (l *leftovers) isImageWithin(block *yaml.Node, word image.Mention) bool {
	return slices.ContainsFunc(l.images, func(field imagetable.Field) bool {
		return field.IsWithin(block) && field.Node.Value == word.String()
	})
}

// isOutdated reports whether the registries or the image rules would change a mentioned name.
func (l *leftovers) isOutdated(mention image.Mention) bool {
	full := mention.Name
	if !mention.IsRegistry {
		full = image.Qualify(mention.Name)
	}
	isMoved := l.mirrors.targets[l.mirrors.longestPrefix(full)] != "" || mention.Likely && l.mirrors.misses(full)
	if mention.IsRegistry {
		return isMoved
	}
	return (isMoved || l.isChangedByRule(mention.Reference, full)) && image.Check(mention.Name) == nil
}

// isChangedByRule reports whether a rule that names the image would change it.
// A new tag or digest does not count if the image has neither.
func (l *leftovers) isChangedByRule(from image.Reference, full string) bool {
	rules := l.rules.inScope(l.object, "")
	for rule := rules.next(nil, full); rule != nil; rule = rules.next(rule, full) {
		to := rule.applyTo(from)
		hasVersion := from.Tag != "" || from.Digest != ""
		changesVersion := hasVersion && (to.Tag != from.Tag || to.Digest != from.Digest)
		if rule.Name != "" && (image.Qualify(to.Name) != full || changesVersion) {
			return true
		}
	}
	return false
}
