package fn

import (
	"context"
	"fmt"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/stage/assist"
	"github.com/slipway-krm/slipway/internal/stage/fix"
	"github.com/slipway-krm/slipway/internal/text/ignore"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
)

// actionCache holds the results behind an analysis's actions, since an editor asks at every move of the cursor.
type actionCache struct {
	// fixes are tried all together, and so have one key.
	fixes    lazy.Cancellable[struct{}, map[int]*finding.SettledFix]
	comments lazy.Cancellable[ruleOnLine, *finding.Edit]
}

// ruleOnLine is what one comment exempts.
type ruleOnLine struct {
	rule, file string
	line       int
}

// Actions returns the code actions for a finding, given by its index in the report: its fix, and a comment that
// silences it. Each is offered only if it is safe.
func (a *Analysis) Actions(ctx context.Context, index int) (actions []assist.Action, _ error) {
	if index < 0 || index >= len(a.settled.Findings) {
		return nil, fmt.Errorf("the report has no finding %d", index)
	}
	fw := a.workspace.fixWorkspaceOf(ctx, a.input, a.settled)
	if a.settled.OffersFix(index) {
		fixes, err := a.actions.fixes.Get(ctx, struct{}{}, func() (map[int]*finding.SettledFix, error) {
			return fix.Try(fw.run, fw).Fixes, nil
		})
		if err != nil {
			return nil, err
		}
		if safe := fixes[index]; safe != nil {
			action := assist.Action{Title: safe.Description, IsFix: true, Edits: editsOf(safe.Edits...)}
			actions = append(actions, action)
		}
	}
	f := a.settled.Findings[index]
	comment, err := a.actions.comments.Get(ctx, ruleOnLine{f.Rule, f.File, f.Line}, func() (*finding.Edit, error) {
		return fix.Silence(fw.run, index, fw)
	})
	if comment != nil {
		title := "add # " + ignore.Marker + " " + f.Rule
		actions = append(actions, assist.Action{Title: title, Edits: editsOf(*comment)})
	}
	return actions, err
}

func editsOf(edits ...finding.Edit) (all []assist.Edit) {
	for _, edit := range edits {
		start := yamlnode.Position{Line: edit.Line, Column: edit.Column}
		end := yamlnode.Position{Line: edit.Line, Column: edit.EndColumn}
		all = append(all, assist.Edit{Range: finding.Range{Start: start, End: end}, Text: edit.Text})
	}
	return all
}
