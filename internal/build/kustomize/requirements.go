package kustomize

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/base/shell"
	"github.com/slipway-krm/slipway/internal/kube/finding"
)

// requirement is an entry that only the kustomize program can follow.
type requirement struct {
	layer *layer
	entry string
	feature
}

// feature is something that only the kustomize program offers, with the flags that turn it on.
type feature struct{ what, flags string }

var (
	network      = feature{"the network", ""}
	helmProgram  = feature{"Helm", "--enable-helm "}
	plugins      = feature{"a plugin", "--enable-alpha-plugins --enable-exec "}
	otherFolders = feature{"files outside its folder", "--load-restrictor LoadRestrictionsNone "}
)

// unbuildable returns the unchecked finding for a kustomization that needs features of the kustomize program.
func (l *layer) unbuildable(requirements ...requirement) finding.Finding {
	var what []string
	var flags string
	for _, r := range requirements {
		if !slices.Contains(what, r.what) {
			what = append(what, r.what)
			flags += r.flags
		}
	}
	folder := filepath.Dir(l.path)
	command := l.command(flags)
	const message = "the kustomization in %s needs %s, so it was not built"
	return finding.New(finding.Unchecked, message, folder, strings.Join(what, " and ")).
		At(requirements[0].layer.nodeLocationOf(requirements[0].entry)).
		WithHelp("to check it: "+command+" | slipway lint").
		WithMissingInput(folder, finding.RunKustomize).
		BlockingOutput(finding.KustomizeBuild, "to render it: "+command+" | slipway render")
}

// command returns the shell command that builds the kustomization.
func (l *layer) command(flags string) string {
	return "kustomize build " + flags + shell.Quote(filepath.Dir(l.path))
}
