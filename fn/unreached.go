package fn

import (
	"github.com/slipway-krm/slipway/internal/build/helm"
	"github.com/slipway-krm/slipway/internal/build/kustomize"
	"github.com/slipway-krm/slipway/internal/build/plain"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/render"
)

// unreached reports what the paths deploy, and an edit of their files leaves as it is.
func (in *input) unreached(config render.Config, overlays []*kustomize.Overlay, isEditable map[string]bool) (findings []finding.Finding) {
	if changesImages(config) || changesMoreThanImages(config) {
		findings = plain.Unedited(in.listed, !changesMoreThanImages(config))
	}
	if !changesImages(config) && !changesEveryObject(config) {
		return findings
	}
	for _, folder := range helm.Charts(in.listed) {
		f := finding.New(finding.UnmatchedSetting, "this chart stays as it is, since its objects are in no file")
		findings = append(findings, f.WithHelp("change its values, or render it without --in-place and --diff").In(finding.Location{File: folder}))
	}
	for _, overlay := range overlays {
		findings = append(findings, unreachedIn(overlay, config, isEditable)...)
	}
	return findings
}

// changesEveryObject leaves out the settings that say so themselves when they match nothing.
func changesEveryObject(config render.Config) bool {
	return config.Namespace != "" || config.ImagePullPolicy != ""
}

func unreachedIn(overlay *kustomize.Overlay, config render.Config, isEditable map[string]bool) (findings []finding.Finding) {
	if config.Namespace != "" && overlay.Namespace != "" {
		if overlay.Namespace != config.Namespace && (config.NamespaceFrom == "" || config.NamespaceFrom == overlay.Namespace) {
			f := finding.New(finding.ReferenceStays, "this kustomization still puts its objects into namespace %q", overlay.Namespace)
			findings = append(findings, f.WithHelp("change its namespace field, which wins over those of the files").In(finding.Location{File: overlay.Source.Name}))
		}
		config.Namespace = "" // The bases have no say in it.
	}
	for path := range overlay.Resources {
		if !isEditable[path] && changesEveryObject(config) {
			f := finding.New(finding.UnmatchedSetting, "this kustomization also builds files outside the given paths, and they stay as they are")
			return append(findings, f.WithHelp("name its bases too, or make the change in the kustomization").In(finding.Location{File: overlay.Source.Name}))
		}
	}
	return findings
}
