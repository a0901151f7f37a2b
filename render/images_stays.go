package render

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/image"
	"github.com/slipway-krm/slipway/internal/kube/imagetable"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/kube/secret"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// leftovers is a search of one object for text that the settings would have changed, had it been known to be an image.
type leftovers struct {
	*imager
	object   *manifest.Object
	images   []imagetable.Field
	findings []finding.Finding
}

func (m *imager) whatStays(object *manifest.Object, images []imagetable.Field) []finding.Finding {
	l := leftovers{imager: m, object: object, images: images}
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
			f := l.object.Finding(finding.ImageStays, field.NodeToBlame(), "this stays %s, since only the chart knows how its values make up the name", now)
			l.findings = append(l.findings, f.WithHelp("change the values with a patch, so that they give "+to.String()))
			return
		}
	}
	l.checkMirrored(field)
}

func (l *leftovers) checkMirrored(field imagetable.Field) {
	if l.mirrors.targets[everyRegistry] == "" {
		return
	}
	if now := field.Image(); strings.TrimSpace(now.Name) != "" && l.mirrors.misses(l.fullName(now.Name)) {
		const message = "%q is not mirrored, since it does not say which registry it is in"
		l.findings = append(l.findings, l.object.Finding(finding.ImageStays, field.NodeToBlame(), message, now.String()))
	}
}

// search takes the label of a text from its key, its variable's name, or the argument before it.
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
	case label == "images" && (yamlnode.Get(n, "newTag") != nil || yamlnode.Get(n, "newName") != nil) && !secret.Is(l.object.Node):
		l.checkEntry(n)
	default:
		for key, value := range yamlnode.Entries(n) {
			switch key {
			case "apiVersion", "apiGroup", "apiGroups", "description", "labels", "matchLabels", "kubectl.kubernetes.io/last-applied-configuration":
			case "value", "default":
				l.search(yamlnode.TextAt(n, "name"), value)
			default:
				l.search(key, value)
			}
		}
	}
}

// checkEntry looks at what an entry in the style of kustomize's images gives, as in a Flux Kustomization. It wins over the files.
func (l *leftovers) checkEntry(entry *yaml.Node) {
	result := image.Split(cmp.Or(yamlnode.TextAt(entry, "newName"), yamlnode.TextAt(entry, "name")))
	result.Tag, result.Digest = cmp.Or(yamlnode.TextAt(entry, "newTag"), result.Tag), yamlnode.TextAt(entry, "digest")
	// A rule may know the image by the name that the entry matches.
	matched := image.Reference{Name: image.Split(yamlnode.TextAt(entry, "name")).Name, Tag: result.Tag, Digest: result.Digest}
	if l.isOutdated(image.Mention{Reference: result, Likely: true}) || l.isChangedByRule(matched, image.Qualify(matched.Name)) {
		f := l.object.Finding(finding.ImageStays, entry, "this entry still gives %s", result)
		l.findings = append(l.findings, f.WithHelp("edit it by hand, or with a patch"))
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
	f := l.object.Finding(finding.ImageStays, n, "this still names %s", what)
	l.findings = append(l.findings, f.WithHelp("change it with a patch or, if the whole value is an image, add its path to imageFields"))
}

func (l *leftovers) isImage(n *yaml.Node) bool {
	return slices.ContainsFunc(l.images, func(field imagetable.Field) bool { return field.Holds(n) })
}

// isImageWithin reports whether a word in a block of values is a known image, whose registry may stand on another line.
func (l *leftovers) isImageWithin(block *yaml.Node, word image.Mention) bool {
	return slices.ContainsFunc(l.images, func(field imagetable.Field) bool { return field.IsWithin(block) && field.Node.Value == word.String() })
}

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

// isChangedByRule passes over a name without a version if only the version changes.
func (l *leftovers) isChangedByRule(from image.Reference, full string) bool {
	rules := l.rules.inScope(l.object, "")
	for rule := rules.next(nil, full); rule != nil; rule = rules.next(rule, full) {
		to := rule.applyTo(from)
		hasVersion := from.Tag != "" || from.Digest != ""
		if rule.Name != "" && (image.Qualify(to.Name) != full || hasVersion && (to.Tag != from.Tag || to.Digest != from.Digest)) {
			return true
		}
	}
	return false
}
