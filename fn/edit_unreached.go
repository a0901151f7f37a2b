package fn

import (
	"github.com/slipway-krm/slipway/internal/build/helm"
	"github.com/slipway-krm/slipway/internal/build/kustomize"
	"github.com/slipway-krm/slipway/internal/build/plain"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/render"
)

// unreached reports what the paths deploy but an edit of their files cannot change, such as a chart's objects.
func (in *input) unreached(
	config render.Config, overlays []*kustomize.Overlay, isEditable map[string]bool,
) (findings []finding.Finding) {
	if changesImages(config) || changesMoreThanImages(config) {
		findings = plain.Unedited(in.listed, !changesMoreThanImages(config))
	}
	if !changesImages(config) && !changesEveryObject(config) {
		return findings
	}
	for _, folder := range helm.Charts(in.listed) {
		f := finding.New(finding.UnmatchedSetting, "this chart stays as it is, since its objects are in no file")
		f = f.WithHelp("change its values, or render it without --in-place and --diff")
		findings = append(findings, f.In(finding.Location{File: folder}))
	}
	for _, overlay := range overlays {
		findings = append(findings, unreachedIn(overlay, config, isEditable)...)
	}
	return findings
}

// changesEveryObject reports whether a setting applies to all objects.
// The other settings select objects, and have a finding of their own if they match none.
func changesEveryObject(config render.Config) bool {
	return config.Namespace != "" || config.ImagePullPolicy != ""
}

// unreachedIn reports an overlay whose own namespace undoes the edit, or that builds files which cannot be edited.
func unreachedIn(overlay *kustomize.Overlay, config render.Config, isEditable map[string]bool) []finding.Finding {
	var findings []finding.Finding
	report := func(f finding.Finding, help string) {
		findings = append(findings, f.WithHelp(help).In(finding.Location{File: overlay.Source.Name}))
	}
	if config.Namespace != "" && overlay.Namespace != "" {
		shouldMove := config.NamespaceFrom == "" || config.NamespaceFrom == overlay.Namespace
		if shouldMove && overlay.Namespace != config.Namespace {
			const message = "this kustomization still puts its objects into namespace %q"
			const help = "change its namespace field, which wins over those of the files"
			report(finding.New(finding.ReferenceStays, message, overlay.Namespace), help)
		}
		config.Namespace = "" // the overlay overrides the namespaces in its bases, so those need no edit
	}
	for path := range overlay.Resources {
		if !isEditable[path] && changesEveryObject(config) {
			const message = "this kustomization also builds files outside the given paths, and they stay as they are"
			const help = "name its bases too, or make the change in the kustomization"
			report(finding.New(finding.UnmatchedSetting, message), help)
			break
		}
	}
	return findings
}
