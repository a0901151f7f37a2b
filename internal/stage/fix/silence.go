package fix

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/stage/rewrite"
	"github.com/slipway-krm/slipway/internal/text/ignore"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// maxCommentBuilds bounds the builds for one finding, since an editor waits for them.
const maxCommentBuilds = 3

// Silence returns the edit that adds an ignore comment for a reported finding, at a position where nothing reads
// the comment as part of a value. It returns nil if there is no such position, and writes nothing.
func Silence(first Run, index int, workspace Workspace) (*finding.Edit, error) {
	o := first.Reported(index)
	source := commentable(o.Location, workspace)
	if source == nil {
		return nil, nil
	}
	tree := o.Location.Span.Document.Parse()
	builds := 0
	for splice := range ignore.Insertions(source, o.Location.Span.Line, o.Rule().Name) {
		if !keepsMeaning(tree, splice) {
			continue
		}
		if needsBuild(source, splice) {
			builds++
			if builds > maxCommentBuilds {
				break
			}
			changed := rewrite.Changed([]*yamltext.Source{source}, source.Spliced([]yamltext.Splice{splice}))
			units, err := workspace.Build(changed)
			if err != nil {
				return nil, err
			}
			if len(compare(first.Units, units, nil).sideEffects) > 0 {
				continue
			}
		}
		at := source.Spans()(splice.From, splice.To)
		return &finding.Edit{Line: at.Line, Column: at.Column, EndColumn: at.Column, Text: splice.Text}, nil
	}
	return nil, nil
}

// commentable returns the file that contains a location, or nil if no comment may be added to it.
func commentable(location finding.Location, workspace Workspace) *yamltext.Source {
	if location.Span.Document == nil || strings.EqualFold(filepath.Ext(location.File), ".json") {
		return nil
	}
	source := newEditableFiles(workspace, hasChecksum).sourceOf(location.File, location)
	if source == nil || json.Valid(source.Text) {
		return nil
	}
	return source
}

// keepsMeaning reports whether a document parses to the same tree after a splice.
// It is true for a document that is neither a mapping nor a list.
func keepsMeaning(tree *yamltext.Tree, splice yamltext.Splice) bool {
	body := tree.Document.Body()
	at := splice.From - tree.Document.Offset()
	if at < 0 || at > len(body) {
		return false
	}
	if !yamlnode.IsMapping(tree.Root) && !yamlnode.IsList(tree.Root) {
		return true
	}
	changed := yamltext.NewText("", slices.Concat(body[:at], []byte(splice.Text), body[at:])).Documents()
	return len(changed) == 1 && yamlnode.Equal(tree.Root, changed[0].Parse().Root)
}

// needsBuild is false where the text alone shows that a splice is only a comment. That spares an editor nearly all
// builds. A file of another format, which a generator reads, may have no comments at all.
func needsBuild(source *yamltext.Source, splice yamltext.Splice) bool {
	isTemplate := strings.Contains("/"+filepath.ToSlash(source.Name), "/templates/")
	return !manifest.HasExtension(source.Name) || isTemplate && ignore.DependsOnRendering(source.Text, splice)
}
