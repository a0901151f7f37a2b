package fn

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/stage/rewrite"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
	"github.com/slipway-krm/slipway/lint"
)

// Rendered is the outcome of rendering. Its text should not be deployed if Report.Failed is set.
type Rendered struct {
	Report *lint.Report

	from    files.Files
	sources []*yamltext.Source
	pieces  []yamltext.Piece
	// validator is set if the host accepts no objects back.
	validator bool
}

// WriteText writes all documents as one stream.
func (r *Rendered) WriteText(w io.Writer) error {
	text := yamltext.Join(r.pieces)
	if r.validator || len(text) == 0 {
		return nil
	}
	_, err := io.Copy(w, io.MultiReader(bytes.NewReader(r.sources[0].ByteOrderMark()), bytes.NewReader(text)))
	return err
}

// WriteDiff writes what RenderFiles changed as a unified diff, with secrets masked.
func (r *Rendered) WriteDiff(w io.Writer) error {
	masking := rewrite.MaskingPasswords(r.sources)
	for _, file := range rewrite.Changed(r.sources, r.pieces) {
		if err := file.Masking(masking).WriteDiff(w); err != nil {
			return err
		}
	}
	return nil
}

// ErrSealed is returned by ReplaceFiles, which writes nothing while the report has a render/sealed finding.
var ErrSealed = errors.New("no file was changed, since encrypted data would become unreadable; " +
	"--rule render/sealed=off allows that")

// ReplaceFiles writes what RenderFiles changed back to the files: to all of them, or to none.
// Cancelling works only until the first file changes.
func (r *Rendered) ReplaceFiles(ctx context.Context) error {
	if slices.ContainsFunc(r.Report.Findings, func(f lint.Finding) bool { return f.Rule == finding.Sealed.Name }) {
		return ErrSealed
	}
	return rewrite.Replace(ctx, r.from, rewrite.Changed(r.sources, r.pieces))
}
