//go:build bench && unix

package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

var (
	editedFile = flag.String("edit", "", "time only the edits of this file, in the git checkout that has it")
	editedLine = flag.String("below", "spec:", "with -edit, add a field below the first line that is this text")
	editCount  = flag.Int("edits", 1000, "make so many edits in slipway lsp")
)

const (
	editingName  = "An edit in one of many overlays"
	overlayCount = 300
	firstEdits   = 10

	overlayPod = `apiVersion: v1
kind: Pod
metadata: {name: shop}
spec:
  containers: [{name: shop, image: shop:1.0}]
`
	overlayKustomization = "namespace: stage-0000\nresources: [../base, pod.yaml]\n"
)

// editInOverlays edits a Pod of one overlay, among many that share a base.
func editInOverlays() error {
	if !strings.Contains(editingName, *only) {
		return nil
	}
	files := folder{"base/all.yaml": app, "base/kustomization.yaml": "resources: [all.yaml]\n"}
	count := scaled(overlayCount)
	for i := range count {
		files[numbered("0000/kustomization.yaml", i)] = numbered(overlayKustomization, i)
		files[numbered("0000/pod.yaml", i)] = overlayPod
	}
	if err := errors.Join(os.RemoveAll(input), files.write(), commit()); err != nil {
		return err
	}
	return timeEdits(fmt.Sprint(count, " overlays"), filepath.Join(input, "0", "pod.yaml"), "spec:")
}

// timeEdits prints what an edit costs beside a whole lint of the file's checkout. No file is written.
func timeEdits(name, file, line string) error {
	file, err := filepath.Abs(file)
	if err != nil {
		return err
	}
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	textOf, err := editsBelow(string(text), line)
	if err != nil {
		return err
	}
	top, err := exec.Command("git", "-C", filepath.Dir(file), "rev-parse", "--show-cdup").Output()
	if err != nil {
		return fmt.Errorf("finding the checkout of %s: %w", file, err)
	}
	workspace := filepath.Join(filepath.Dir(file), strings.TrimSpace(string(top)))
	whole, err := timeLint(workspace)
	if err != nil {
		return err
	}
	e, err := openEditor(workspace, file, string(text))
	if err != nil {
		return err
	}
	defer e.close()
	times := make([]time.Duration, max(firstEdits, *editCount))
	var sizes []int
	for i := range times {
		if times[i], err = e.edit(textOf(i)); err != nil {
			return err
		}
		if i+1 == firstEdits || i+1 == len(times) {
			size, err := e.residentKiB()
			if err != nil {
				return err
			}
			sizes = append(sizes, size)
		}
	}
	edit := medianOf(times)
	early, late := sizes[0], sizes[len(sizes)-1]
	const header = "\n| An edit in | Time | Whole lint | Times as fast | Memory after %d and %d edits | Ratio |\n"
	fmt.Printf(header, firstEdits, len(times))
	fmt.Println("|---|---|---|---|---|---|")
	fmt.Printf("| %s | %v | %v | %.1f | %d and %d MiB | %.2f |\n",
		name, edit.rounded(), whole.rounded(), whole.over(edit), early>>10, late>>10, float64(late)/float64(early))
	return nil
}

// editsBelow returns a function for the text of each edit. Each has another field below the line, so no memo knows it.
func editsBelow(text, line string) (textOf func(i int) string, _ error) {
	lines := strings.SplitAfter(text, "\n")
	at := slices.IndexFunc(lines, func(l string) bool { return strings.TrimSpace(l) == line })
	if at < 0 || at+1 == len(lines) {
		return nil, fmt.Errorf("the file has no fields below a line %q; name another with -below", line)
	}
	before, after := strings.Join(lines[:at+1], ""), strings.Join(lines[at+1:], "")
	indentation := after[:len(after)-len(strings.TrimLeft(after, " "))]
	return func(i int) string { return fmt.Sprintf("%s%scolour%d: red\n%s", before, indentation, i, after) }, nil
}

// timeLint allows findings, since any repository may have some.
func timeLint(workspace string) (cost, error) {
	times := make([]time.Duration, max(1, *runs))
	for i := range times {
		command := exec.Command("slipway", "lint", ".")
		command.Dir = workspace
		start := time.Now()
		if err := command.Run(); err != nil && command.ProcessState.ExitCode() != faulty {
			return cost{}, fmt.Errorf("linting %s: %w", workspace, err)
		}
		times[i] = time.Since(start)
	}
	return medianOf(times), nil
}

func medianOf(times []time.Duration) cost {
	return cost{time: slices.Sorted(slices.Values(times))[len(times)/2]}
}
