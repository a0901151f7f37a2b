package finding

import (
	"encoding/json"
	"slices"
)

// Variant is the smallest change to a chart's release under which --explore gets a finding.
// It is zero for any other finding.
type Variant struct {
	// Chart is the path of the chart to render. The finding may be in another chart, such as a library.
	Chart string `json:"chart,omitempty"`
	// Values is a file of values, to be given after the user's own. It may be an empty mapping.
	Values json.RawMessage `json:"values,omitempty"`
	// Set repeats the integers among Values as entries for --set, since Helm reads a file's numbers as floats.
	Set          []string `json:"set,omitempty"`
	ReleaseName  string   `json:"releaseName,omitempty"`
	ChartVersion string   `json:"chartVersion,omitempty"`
	// FoundWith describes the whole variant in one line, as flags for Helm.
	FoundWith string `json:"-"`
}

// Exploration counts what exploring has tried.
type Exploration struct {
	// Charts counts the charts that were explored, and Tried the sets of values that they were rendered with.
	Charts int `json:"charts"`
	Tried  int `json:"tried"`
	// Branches counts the branches in the charts' templates, and BranchesTaken the ones that some values reached.
	Branches      int `json:"branches"`
	BranchesTaken int `json:"branchesTaken"`
	// Unfinished names the explored charts that had more to try when their steps ran out.
	Unfinished []string `json:"unfinished,omitempty"`
	// Unexplored names the charts that did not render with any values.
	Unexplored []string `json:"unexplored,omitempty"`
	// UncheckedKinds names the kinds that only explored values make, and that have no schema. It is sorted.
	UncheckedKinds []string `json:"uncheckedKinds,omitempty"`
}

// Add adds other counts to these.
func (e *Exploration) Add(more Exploration) {
	e.Charts += more.Charts
	e.Tried += more.Tried
	e.Branches += more.Branches
	e.BranchesTaken += more.BranchesTaken
	e.Unfinished = append(e.Unfinished, more.Unfinished...)
	e.Unexplored = append(e.Unexplored, more.Unexplored...)
	e.UncheckedKinds = slices.Concat(e.UncheckedKinds, more.UncheckedKinds)
	slices.Sort(e.UncheckedKinds)
	e.UncheckedKinds = slices.Compact(e.UncheckedKinds)
}
