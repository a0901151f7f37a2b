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

// tried has what an analysis has found out for its actions, since an editor asks at every move of the cursor.
type tried struct {
	// fixes are tried all together, and so have one key.
	fixes    lazy.Cancellable[struct{}, map[int]*finding.SettledFix]
	comments lazy.Cancellable[ruleOnLine, *finding.Edit]
}

// ruleOnLine is what one comment exempts.
type ruleOnLine struct {
	rule, file string
	line       int
}

// Actions gives what can be done about one of the findings, by its index in the report: its safe fix, and a comment
// that silences it. It gives only those that hold.
func (a *Analysis) Actions(ctx context.Context, index int) (actions []assist.Action, _ error) {
	if index < 0 || index >= len(a.settled.Findings) {
		return nil, fmt.Errorf("the report has no finding %d", index)
	}
	t := a.workspace.trialsOf(ctx, a.input, a.settled)
	if a.settled.OffersFix(index) {
		fixes, err := a.tried.fixes.Get(ctx, struct{}{}, func() (map[int]*finding.SettledFix, error) {
			return fix.Try(t.run, t).Fixes, nil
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
	comment, err := a.tried.comments.Get(ctx, ruleOnLine{f.Rule, f.File, f.Line}, func() (*finding.Edit, error) {
		return fix.Silence(t.run, index, t)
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
