package kustomize

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/image"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// locateInSettings finds the last of the kustomizations' own settings that writes the built scalar.
func (m *sourceMap) locateInSettings(s subject, steps []yamlnode.Step) (location finding.Location, found bool) {
	if len(steps) < 2 || len(steps[len(steps)-1].Node().Content) > 0 {
		return location, false
	}
	for _, l := range slices.Backward(m.layers) {
		if location, found = l.locateSetting(s, steps); found {
			return location, true
		}
	}
	return location, false
}

// locateSetting finds the last setting of one layer that writes the built scalar.
func (l *layer) locateSetting(s subject, steps []yamlnode.Step) (location finding.Location, found bool) {
	for _, section := range slices.Backward(l.renderSettings()) {
		if at := renderSettingFor(section.Node, steps[len(steps)-1]); at != nil {
			return inexact(section, section.Steps(at)), true
		}
	}
	isDataKey := len(steps) == 2 && steps[0].Key() == "data"
	for _, kustomization := range l.roots() {
		if location, found = l.locateReplacement(kustomization, s, steps); found {
			return location, true
		}
		if at := settingFor(kustomization, s, steps); at != nil {
			location = inexact(kustomization, kustomization.Steps(at))
			if read := l.filesByEntry[withoutKey(at.Value)]; read != nil && isDataKey {
				location.TextFile = read.path
			}
			return location, true
		}
		if !isDataKey || s.built.Kind != "ConfigMap" && s.fault != finding.OfKey {
			continue
		}
		if location, found = l.locateInEnvFiles(generatorOf(kustomization, s), steps[1].Key()); found {
			if s.built.Kind == "Secret" {
				location.Secrecy = finding.Secret
			}
			return location, true
		}
	}
	return location, false
}

// locateReplacement finds the last replacement of a kustomization, inline or in a file, that writes the built scalar.
func (l *layer) locateReplacement(
	kustomization *manifest.Object, s subject, steps []yamlnode.Step,
) (location finding.Location, found bool) {
	for _, entry := range slices.Backward(yamlnode.Items(kustomization.Get("replacements"))) {
		if at := replacementFor(entry, s, steps); at != nil {
			return inexact(kustomization, kustomization.Steps(at)), true
		}
		for _, root := range l.settingRoots(yamlnode.TextAt(entry, "path")) {
			if at := replacementFor(root.Node, s, steps); at != nil {
				return inexact(root, root.Steps(at)), true
			}
		}
	}
	return location, false
}

// locateInEnvFiles finds the line of a generator's env files that sets a key.
func (l *layer) locateInEnvFiles(generator *yaml.Node, key string) (location finding.Location, found bool) {
	for _, entry := range yamlnode.Items(yamlnode.Get(generator, "envs")) {
		if read := l.filesByEntry[entry.Value]; read != nil {
			source := read.content().source
			if at := strings.Index("\n"+string(source.Text), "\n"+key+"="); at >= 0 {
				return finding.LocationOf(source.Spans()(at, at+len(key))), true
			}
		}
	}
	return location, false
}

// replacementFor finds the entry of fieldPaths that leads to the built field, in one replacement or a list of them.
func replacementFor(replacements *yaml.Node, s subject, steps []yamlnode.Step) (at *yaml.Node) {
	for _, replacement := range append([]*yaml.Node{replacements}, yamlnode.Items(replacements)...) {
		for _, target := range yamlnode.Items(yamlnode.Get(replacement, "targets")) {
			if !s.selects(yamlnode.TextAt(target, "select", "kind"), yamlnode.TextAt(target, "select", "name"), false) {
				continue
			}
			for _, fieldPath := range yamlnode.Items(yamlnode.Get(target, "fieldPaths")) {
				if namesKeys(fieldPath.Value, steps) {
					at = fieldPath
				}
			}
		}
	}
	return at
}

// namesKeys reports whether a field path has the keys of the steps, in their order.
func namesKeys(fieldPath string, steps []yamlnode.Step) bool {
	for _, step := range steps {
		if yamlnode.IsMapping(step.Parent) {
			var found bool
			_, fieldPath, found = strings.Cut(fieldPath, step.Key())
			if !found {
				return false
			}
		}
	}
	return true
}

// settingFor finds the setting of a kustomization, such as a label or an image, that writes the built scalar.
func settingFor(kustomization *manifest.Object, s subject, steps []yamlnode.Step) (at *yaml.Node) {
	last := steps[len(steps)-1]
	above := steps[len(steps)-2]
	if !yamlnode.IsMapping(last.Parent) {
		return nil
	}
	value := last.Node().Value
	take := func(n *yaml.Node) {
		if n != nil && n.Value == value {
			at = n
		}
	}
	each := func(list string, visit func(*yaml.Node)) {
		yamlnode.Select(kustomization.Get(list), []string{"*"}, visit)
	}
	switch within := above.Key(); {
	case within == "labels", within == "matchLabels", within == "selector":
		take(kustomization.Get("commonLabels", last.Key()))
		each("labels", func(entry *yaml.Node) { take(yamlnode.Get(entry, "pairs", last.Key())) })
	case within == "annotations":
		take(kustomization.Get("commonAnnotations", last.Key()))
	case len(steps) == 2 && (within == "data" || within == "binaryData"):
		at = generatedKey(generatorOf(kustomization, s), last.Key())
	case last.Key() == "namespace":
		take(kustomization.Get("namespace"))
	case last.Key() == "replicas":
		each("replicas", func(entry *yaml.Node) {
			if s.selects("", yamlnode.TextAt(entry, "name"), false) {
				take(yamlnode.Get(entry, "count"))
			}
		})
	case last.Key() == "image":
		each("images", func(entry *yaml.Node) { at = cmp.Or(imageSetting(entry, value), at) })
	case len(steps) == 2 && within == "metadata" && last.Key() == "name":
		for _, affix := range []*yaml.Node{kustomization.Get("namePrefix"), kustomization.Get("nameSuffix")} {
			// A prefix or suffix of plain letters cannot be what makes a name invalid.
			text := yamlnode.Text(affix)
			isPlain := strings.Trim(text, "abcdefghijklmnopqrstuvwxyz0123456789-") == ""
			if strings.Contains(value, text) && !isPlain {
				at = affix
			}
		}
	}
	return at
}

// imageSetting returns the field of an images entry that is most likely at fault, if the entry made the built image.
func imageSetting(entry *yaml.Node, built string) *yaml.Node {
	name := yamlnode.Get(entry, "newName")
	switch {
	case !strings.HasPrefix(built, yamlnode.Text(cmp.Or(name, yamlnode.Get(entry, "name")))):
		return nil
	case name != nil && image.Check(name.Value) != nil:
		return name
	}
	return cmp.Or(yamlnode.Get(entry, "digest"), yamlnode.Get(entry, "newTag"), name)
}

// renderSettingFor finds the setting of a function that writes a built scalar.
func renderSettingFor(section *yaml.Node, field yamlnode.Step) (at *yaml.Node) {
	value := field.Node().Value
	take := func(n *yaml.Node) {
		if n.Value == value {
			at = n
		}
	}
	switch field.Key() {
	case "namespace":
		yamlnode.Select(section, []string{"namespace"}, take)
	case "imagePullPolicy":
		yamlnode.Select(section, []string{"imagePullPolicy"}, take)
		yamlnode.Select(section, []string{"images", "*", "pullPolicy"}, take)
	case "image":
		yamlnode.Select(section, []string{"registries", "*", "to"}, func(to *yaml.Node) {
			if strings.HasPrefix(value, to.Value) {
				at = to
			}
		})
		yamlnode.Select(section, []string{"images", "*"}, func(rule *yaml.Node) {
			at = cmp.Or(ruleSetting(rule, value), at)
		})
	}
	return at
}

// ruleSetting is like imageSetting for a function's image rule, whose result may have moved to another registry.
func ruleSetting(rule *yaml.Node, built string) *yaml.Node {
	got := image.Split(built)
	name := cmp.Or(yamlnode.TextAt(rule, "newName"), yamlnode.TextAt(rule, "name"), got.Name)
	version := image.Reference{Tag: yamlnode.TextAt(rule, "newTag"), Digest: yamlnode.TextAt(rule, "digest")}
	if path.Base(name) != path.Base(got.Name) || got.With(version) != got {
		return nil
	}
	return cmp.Or(yamlnode.Get(rule, "digest"), yamlnode.Get(rule, "newTag"), yamlnode.Get(rule, "newName"))
}

// generatorOf finds the generator with the longest name that is part of the built object's.
func generatorOf(kustomization *manifest.Object, s subject) (best *yaml.Node) {
	list := map[string]string{"ConfigMap": "configMapGenerator", "Secret": "secretGenerator"}[s.built.Kind]
	for _, generator := range yamlnode.Items(kustomization.Get(list)) {
		name := yamlnode.TextAt(generator, "name")
		if strings.Contains(s.built.Name(), name) && len(name) > len(yamlnode.TextAt(best, "name")) {
			best = generator
		}
	}
	return best
}

// generatedKey finds the literal or the file of a generator that makes a key.
func generatedKey(generator *yaml.Node, key string) *yaml.Node {
	literalEntries := yamlnode.Items(yamlnode.Get(generator, "literals"))
	fileEntries := yamlnode.Items(yamlnode.Get(generator, "files"))
	for _, entry := range slices.Concat(literalEntries, fileEntries) {
		if strings.HasPrefix(entry.Value, key+"=") || path.Base(entry.Value) == key {
			return entry
		}
	}
	return nil
}
