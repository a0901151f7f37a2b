package main

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/slipway-krm/slipway/fn"
	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/build/plain"
)

// reportFile is the file that --report-file names. Its path is empty without that flag.
type reportFile struct {
	path string
	// replaceable is set once it is known that overwriting the file loses nothing that a build needs.
	replaceable bool
}

// newReportFile makes the checks that need no build. It refuses a link among the input, a named input, or a manifest.
func newReportFile(c *cli.Context) (*reportFile, error) {
	file := &reportFile{path: c.String("report-file")}
	if file.path == "" {
		return file, nil
	}
	if err := files.CheckOutput(c.Args().Slice(), file.path); err != nil {
		return nil, fmt.Errorf("--report-file %s: %w", file.path, err)
	}
	disk := files.Disk(nil)
	if files.IsStream(disk, file.path) {
		file.replaceable = true // it does not exist yet, or is a stream such as /dev/stdout
		return file, nil
	}
	inputs := slices.Concat(c.Args().Slice(), []string{c.String("config"), fn.ConfigName}, flaggedPaths(c))
	if slices.ContainsFunc(inputs, func(input string) bool { return sameFile(input, file.path) }) {
		return nil, file.overwrites("an input")
	}
	data, err := disk.Read(file.path)
	if err == nil && plain.IsManifest(disk.RealPath(file.path), data) {
		return nil, file.overwrites("a manifest")
	}
	file.replaceable = err == nil && isReport(data)
	return file, nil
}

// checkBuilds refuses a file that a build reads. That takes extra builds, so it is skipped for an earlier report.
func (f *reportFile) checkBuilds(ctx context.Context, workspace *fn.Workspace) error {
	if f.path == "" || f.replaceable {
		return nil
	}
	if workspace.IsRead(ctx, f.path) {
		return f.overwrites("a file that a build reads")
	}
	f.replaceable = true
	return nil
}

func (f *reportFile) overwrites(what string) error {
	return fmt.Errorf("--report-file %s would overwrite %s; name another file", f.path, what)
}

// write does nothing unless the file has passed its checks.
func (f *reportFile) write(report []byte) error {
	if !f.replaceable {
		return nil
	}
	return os.WriteFile(f.path, report, 0o666)
}

var (
	// reportStart matches the start of an error, or of a report in Markdown, JSON, SARIF or JUnit.
	reportStart = lazy.Regexp(`^(slipway: ` +
		`|\*\*(\d+ objects? checked against |no Kubernetes objects found|\d+ to create, )` +
		`|\{\n  "(findings|changes)": \[` +
		`|\{\n  "\$schema": "\S+sarif` +
		`|<\?xml .*\n<testsuites name="slipway")`)
	// reportEnd matches the summary with which the other formats end. A plan has one line more.
	reportEnd = lazy.Regexp(`\d+ errors?, \d+ warnings?, \d+ unchecked.*\n(.*\d+ to create, .*\n)?$`)
)

// isReport reports whether the data is something that Slipway itself has written.
func isReport(data []byte) bool {
	const maxSummaryLength = 1 << 10
	return reportStart().Match(data) || reportEnd().Match(data[max(0, len(data)-maxSummaryLength):])
}
