package fn

import (
	"fmt"
	"strings"
	"testing"

	"github.com/slipway-krm/slipway/internal/stage/fix"
	"github.com/slipway-krm/slipway/internal/stage/rewrite"
)

type countingWorkspace struct {
	*workspace
	runs int
}

func (w *countingWorkspace) Lint(changed []rewrite.File) (fix.Run, error) {
	w.runs++
	return w.workspace.Lint(changed)
}

func TestRunsDoNotGrowWithTheNumberOfFixes(t *testing.T) {
	// The last fix would cause an error in another field of the pod.
	const pod = `---
{apiVersion: v1, kind: Pod, metadata: {name: p%d, labels: {a: 1}}, spec: {hostname: 1,
  containers: [{name: a, image: "a:1", ports: [{containerPort: 80, hostPort: 81}]}], hostNetwrk: true}}
`
	runsFor := func(pods int) int {
		var text strings.Builder
		for i := range pods {
			fmt.Fprintf(&text, pod, i)
		}
		w, first, err := newWorkspace(&Config{}, Request{Stdin: strings.NewReader(text.String())})
		if err != nil {
			t.Fatal(err)
		}
		counting := &countingWorkspace{workspace: w}
		if result := fix.Try(first, counting); len(result.Fixes) != 2*pods || result.Remaining.Summary.Errors != pods {
			t.Errorf("%d pods got %d fixes and keep %d errors", pods, len(result.Fixes), result.Remaining.Summary.Errors)
		}
		return counting.runs
	}
	if one, many := runsFor(1), runsFor(50); one != many {
		t.Errorf("one pod takes %d runs, and fifty take %d", one, many)
	}
}
