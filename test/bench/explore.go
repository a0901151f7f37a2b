//go:build bench && unix

package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
)

const exploringName = "Explore a chart; the peer only renders"

// exploring times Helm's starter chart beside as many runs of helm template as it is given sets of values.
func exploring() error {
	if !strings.Contains(exploringName, *only) {
		return nil
	}
	if err := errors.Join(os.RemoveAll(input), createChart(input)); err != nil {
		return err
	}
	// The starter's own faults are not what is timed.
	ours := slipway("lint --explore --rule *=warning --output json input")
	tried, err := setsTried(ours)
	if err != nil {
		return err
	}
	var renders []string
	for i := range tried {
		renders = append(renders, fmt.Sprintf("helm template %s --set replicaCount=%d", input, i))
	}
	if err := writeLines(buildsFile, renders); err != nil {
		return err
	}
	return compare(exploringName, tried, ours, "helm template", script(buildsFile), clean)
}

func setsTried(command []string) (int, error) {
	text, err := exec.Command(command[0], command[1:]...).Output()
	if err != nil {
		return 0, fmt.Errorf("exploring: %w", err)
	}
	var report struct {
		Summary struct{ Explored struct{ Tried int } }
	}
	err = json.Unmarshal(text, &report)
	return report.Summary.Explored.Tried, err
}
