package plain

import (
	"bytes"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// reportIfHasObjects returns a finding if a skipped file has objects for a cluster all the same.
func reportIfHasObjects(source *yamltext.Source, rule *finding.Rule, consequence string) []finding.Finding {
	if !bytes.Contains(source.Text, []byte("metadata")) {
		return nil
	}
	broken, withObjects := inspect(source)
	if withObjects == nil {
		return nil
	}
	return []finding.Finding{skipFinding(rule, consequence, broken, withObjects)}
}

// inspect returns the first broken document, and the first with objects for a cluster. Either may be nil.
func inspect(source *yamltext.Source) (broken, withObjects *yamltext.Tree) {
	for _, document := range source.Documents() {
		tree := document.Parse()
		if broken == nil && tree.IsBroken() {
			broken = tree
		}
		if withObjects == nil && hasObjects(tree) && !isForTool(document.Body()) {
			withObjects = tree
		}
	}
	return broken, withObjects
}

// skipFinding returns a finding that says why a file was skipped, and with what consequence.
// broken and withObjects are the results of inspect.
func skipFinding(rule *finding.Rule, consequence string, broken, withObjects *yamltext.Tree) finding.Finding {
	report := func(at yamltext.Span, cause, help string) finding.Finding {
		f := finding.New(rule, "%s: %s", consequence, cause).In(finding.LocationOf(at))
		return f.WithHelp(help + ", or leave it out with --exclude")
	}
	switch {
	case broken != nil:
		const cause = "it is a template, or has a fault near this line"
		return report(broken.Flaws[0].Span, cause, "run it through its own tool first, or correct it")
	case yamlnode.IsList(withObjects.Root):
		return report(withObjects.FirstSpan(), "they are in a bare list", "make them the items of a v1 List")
	}
	return report(withObjects.FirstSpan(), "it is a template or a tool's file", "run it through its own tool first")
}
