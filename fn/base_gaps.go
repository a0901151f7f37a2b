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

// notFetched returns the error for a partial clone that lacks too much of the revision to tell which units it has.
func (r Request) notFetched(what string) error {
	return fmt.Errorf("this partial clone has not fetched %s at %s; %s", what, r.Base, r.howToFetch())
}

func (r Request) howToFetch() string {
	return "run `git diff --stat " + r.Base + "`, which fetches what has changed, or clone without --filter"
}

// uncompared reports the files whose earlier content the revision does not have.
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
		const message = "git does not have the submodule %s as it was at %s, so all that it brings counts as new"
		report(help, message, base.listed.DisplayPath(folder))
	}
	if missing := revision.Gaps(files.FileNotFetched); len(missing) > 0 {
		const message = "this partial clone has not fetched %s at %s, so what has changed there was not compared"
		report(r.howToFetch(), message, base.listed.DisplayPaths(missing))
	}
	// A chart reads everything in its folder, such as its fetched dependencies and an editor's files.
	ignored := slices.DeleteFunc(revision.Gaps(files.Ignored), func(path string) bool {
		return chartHolding(revision, path) != "" || filepath.Base(path) == ".gitignore"
	})
	if len(ignored) > 0 {
		const help = "to compare with an earlier copy, give that with --previous"
		const message = "what git ignores has no past, and counts as unchanged since %[2]s: %[1]s"
		report(help, message, base.listed.DisplayPaths(ignored))
	}
	if pointers := slices.DeleteFunc(revision.Gaps(files.OnlyPointer), base.hasReported); len(pointers) > 0 {
		const message = "Git LFS has not fetched %s at %s, so its pointer stands for the earlier content"
		report("run git lfs fetch origin "+r.Base, message, base.listed.DisplayPaths(pointers))
	}
	return findings
}

// hasReported reports whether a unit already has a finding that a file's content is unavailable.
func (in *input) hasReported(real string) bool {
	isAboutFile := func(f finding.Finding) bool {
		return unit.IsUnavailable(f) && in.listed.Files.RealPath(f.MissingInput().Name) == real
	}
	reportsFile := func(u *unit.Unit) bool { return slices.ContainsFunc(u.Findings, isAboutFile) }
	return slices.ContainsFunc(in.units, reportsFile)
}

// countsAsUnchanged returns a function that reports whether a file which git ignores is taken to have had its present
// content at the base. The revision in past must not include any such files yet.
func (r Request) countsAsUnchanged(present, past files.Files) func(real string) bool {
	// A given path that git ignores, such as a folder of output, is new with all its content.
	added := files.PathSet{}
	for _, path := range r.Paths {
		added[past.RealPath(path)] = !files.Exists(past, path)
	}
	return func(real string) bool {
		chart := chartHolding(past, real)
		isFetched := chart != "" && isFetchedDependency(chart, real)
		// Helm uses an archive in charts/ whatever its version, so the present one would hide an upgraded dependency.
		return !added.Contains(real) && (!isFetched || hasSameDependencies(chart, present, past))
	}
}

// lockFiles are what helm dependency update writes into a chart's folder, besides charts/.
var lockFiles = []string{"Chart.lock", "requirements.lock"}

// isFetchedDependency reports whether a file is among those that helm dependency update writes into a chart's folder.
func isFetchedDependency(chart, real string) bool {
	holdsFile := func(name string) bool { return files.Contains(filepath.Join(chart, name), real) }
	return holdsFile("charts") || slices.ContainsFunc(lockFiles, holdsFile)
}

// chartHolding returns the folder of the nearest chart that contains a real path, or "".
func chartHolding(from files.Files, real string) string {
	for folder := filepath.Dir(real); folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if files.IsFile(from, filepath.Join(folder, charts.MetadataName)) {
			return folder
		}
	}
	return ""
}

// hasSameDependencies reports whether a chart lists the same dependencies now as in the past.
// It skips a file that the past lacks, since git may ignore that file too.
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
	hasChanged := func(name string) bool {
		return files.Exists(past, filepath.Join(chart, name)) && listedIn(past, name) != listedIn(present, name)
	}
	names := append([]string{charts.MetadataName, charts.RequirementsName}, lockFiles...)
	return !slices.ContainsFunc(names, hasChanged)
}
