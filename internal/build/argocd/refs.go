package argocd

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

var refPattern = lazy.Regexp(`^[a-zA-Z0-9_-]+$`)

// checkRefs checks each source's ref, which is the name by which the other sources refer to its files.
func (a *application) checkRefs() (faults []finding.Finding) {
	var seen []string
	for _, spec := range a.specs {
		at := yamlnode.Get(spec, "ref")
		switch ref := yamlnode.Text(at); {
		case ref == "" || a.HasPlaceholder(ref):
		case !refPattern().MatchString(ref):
			faults = append(faults, a.Invalid(at, "the ref %q may have only letters, digits, _ and -", ref))
		case slices.Contains(seen, ref):
			faults = append(faults, a.Invalid(at, "two sources have the ref %q", ref))
		case yamlnode.TextAt(spec, "chart") != "" && a.usesRef(ref):
			f := a.Invalid(at, "a source with a chart cannot lend files under the ref %q", ref)
			faults = append(faults, f.WithHelp("put the ref on a source of the repository that has the files"))
		}
		seen = append(seen, yamlnode.Text(at))
	}
	return faults
}

func (a *application) usesRef(ref string) bool {
	return slices.ContainsFunc(a.specs, func(spec *yaml.Node) bool { return hasFileFrom(spec, ref) })
}

// hasFileFrom reports whether a source takes a values file or a file parameter from the source with a ref.
func hasFileFrom(spec *yaml.Node, ref string) bool {
	paths := yamlnode.Texts(yamlnode.Get(spec, "helm", "valueFiles"))
	for _, parameter := range yamlnode.Items(yamlnode.Get(spec, "helm", "fileParameters")) {
		paths = append(paths, yamlnode.TextAt(parameter, "path"))
	}
	return slices.ContainsFunc(paths, func(path string) bool { return strings.HasPrefix(path, "$"+ref+"/") })
}

// refs lists each source's $REF, by which other sources name its files. A source without a ref has "".
func (s *source) refs() []string {
	refs := make([]string, len(s.specs))
	for i, spec := range s.specs {
		if ref := yamlnode.TextAt(spec, "ref"); ref != "" {
			refs[i] = "$" + ref
		}
	}
	return refs
}
