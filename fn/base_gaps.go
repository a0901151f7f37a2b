package fn

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/helm/charts"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// notFetched ends a run in a partial clone that lacks too much of the revision to tell which units it has.
func (r Request) notFetched(what string) error {
	return fmt.Errorf("this partial clone has not fetched %s at %s; %s", what, r.Base, r.howToFetch())
}

func (r Request) howToFetch() string {
	return "run `git diff --stat " + r.Base + "`, which fetches what has changed, or clone without --filter"
}

// uncompared reports the files whose past the revision does not have.
func (r Request) uncompared(revision *files.Revision, base *input) (findings []finding.Finding) {
	report := func(help, message, path string) {
		findings = append(findings, finding.New(finding.Unchecked, message, path, r.Base).WithHelp(help))
	}
	for _, path := range r.Paths {
		if !revision.Covers(path) {
			const help = "to check what has changed there, give it a run of its own"
			report(help, "%s is not in the checkout that has %s, so it counts as unchanged", path)
		}
	}
	for _, folder := range revision.Gaps(files.MissingSubmodule) {
		const help = "fetch the submodule's history, as with git submodule foreach git fetch --unshallow"
		report(help, "git does not have the submodule %s as it was at %s, so all that it brings counts as new", base.listed.DisplayPath(folder))
	}
	if missing := revision.Gaps(files.FileNotFetched); len(missing) > 0 {
		const message = "this partial clone has not fetched %s at %s, so what has changed there was not compared"
		report(r.howToFetch(), message, base.listed.Some(missing))
	}
	// A chart takes in all that lies in its folder, such as its fetched dependencies and an editor's files.
	lent := slices.DeleteFunc(revision.Gaps(files.Lent), func(path string) bool {
		return chartHolding(revision, path) != "" || filepath.Base(path) == ".gitignore"
	})
	if len(lent) > 0 {
		const help = "to compare with an earlier copy, give that with --previous"
		report(help, "what git ignores has no past, and counts as unchanged since %[2]s: %[1]s", base.listed.Some(lent))
	}
	if pointers := slices.DeleteFunc(revision.Gaps(files.OnlyPointer), base.hasReported); len(pointers) > 0 {
		const message = "Git LFS has not fetched %s at %s, so its pointer stands for the earlier content"
		report("run git lfs fetch origin "+r.Base, message, base.listed.Some(pointers))
	}
	return findings
}

// hasReported reports whether a unit says already that a file's content is not at hand.
func (in *input) hasReported(real string) bool {
	isAboutFile := func(f finding.Finding) bool {
		return unit.IsUnavailable(f) && in.listed.Files.RealPath(f.Lack().Name) == real
	}
	return slices.ContainsFunc(in.units, func(u *unit.Unit) bool { return slices.ContainsFunc(u.Findings, isAboutFile) })
}

// lending says which of the files that git ignores stand in for their past. It takes a revision to which none are lent.
func (r Request) lending(present, past files.Files) func(real string) bool {
	// A given path that git ignores, such as a folder of output, is new with all that it holds.
	added := files.PathSet{}
	for _, path := range r.Paths {
		added[past.RealPath(path)] = !files.Exists(past, path)
	}
	return func(real string) bool {
		chart := chartHolding(past, real)
		isDependency := chart != "" && slices.ContainsFunc(append([]string{"charts"}, lockFiles...), func(name string) bool {
			return files.Holds(filepath.Join(chart, name), real)
		})
		// Helm takes an archive in charts/ whatever its version, so today's would hide that a dependency is raised.
		return !added.Holds(real) && (!isDependency || hasSameDependencies(chart, present, past))
	}
}

// lockFiles are what helm dependency update writes into a chart's folder, besides charts/.
var lockFiles = []string{"Chart.lock", "requirements.lock"}

// chartHolding gives the nearest folder of a chart above a real path, or "".
func chartHolding(from files.Files, real string) string {
	for folder := filepath.Dir(real); folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if files.IsFile(from, filepath.Join(folder, charts.MetadataName)) {
			return folder
		}
	}
	return ""
}

// hasSameDependencies passes over a file that the past lacks, since that may be ignored too.
func hasSameDependencies(chart string, present, past files.Files) bool {
	listedIn := func(from files.Files, name string) (list string) {
		text, _ := from.Read(filepath.Join(chart, name)) // the chart's build reports what cannot be read
		for _, document := range yamltext.NewText(name, text).Documents() {
			if dependencies := yamlnode.Get(document.Parse().Root, "dependencies"); dependencies != nil {
				list += string(yamlnode.AppendJSON(nil, dependencies))
			}
		}
		return list
	}
	return !slices.ContainsFunc(append([]string{charts.MetadataName, charts.RequirementsName}, lockFiles...), func(name string) bool {
		return files.Exists(past, filepath.Join(chart, name)) && listedIn(past, name) != listedIn(present, name)
	})
}
