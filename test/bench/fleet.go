//go:build bench && unix

package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const (
	fleetName        = "a fleet of Flux releases"
	fleetSize        = 150
	releasesPerChart = 5
	diffsFile        = "diffs.txt"

	// fleetRelease takes the number of its chart, and its replicas.
	fleetRelease = `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: app-0000, namespace: flux-system}
spec:
  interval: 5m
  chart: {spec: {chart: charts/chart-%d, sourceRef: {kind: GitRepository, name: flux-system}}}
  values:
    replicaCount: %d
`
)

// changeInFleet times what a pull request's checks cost beside a whole lint.
func changeInFleet() error {
	if !strings.Contains(fleetName, *only) {
		return nil
	}
	releases := scaled(fleetSize)
	if err := errors.Join(os.RemoveAll(input), writeFleet(releases)); err != nil {
		return err
	}
	costs, err := measure(
		job{".", slipway("lint input"), clean},
		job{".", slipway("lint --base HEAD --only-new input"), clean},
		job{".", slipway("diff --base HEAD input"), clean},
		job{".", script(buildsFile), clean},
		job{".", script(diffsFile), clean},
	)
	if err != nil {
		return err
	}
	whole, onlyNew, diff := costs[0], costs[1], costs[2]
	checking, diffing := costs[3], costs[4]
	fmt.Printf("\n| Work on %d releases | Slipway | In whole lints | Peer | Times as fast |\n", releases)
	fmt.Println("|---|---|---|---|---|")
	row := func(name string, ours cost, peerName string, peer cost) {
		fmt.Printf("| `%s` | %v | %.1f | %s, %v | %.1f |\n",
			name, ours.rounded(), ours.over(whole), peerName, peer.rounded(), peer.over(ours))
	}
	row("lint", whole, "helm and kubeconform", checking)
	row("lint --base --only-new", onlyNew, "helm and kubeconform", checking)
	row("diff --base", diff, "helm and diff", diffing)
	return nil
}

// writeFleet commits releases that each have a Flux Kustomization, and then gives the first one more replica.
func writeFleet(releases int) error {
	for i := range releases / releasesPerChart {
		if err := createChart(fleetChart(i)); err != nil {
			return err
		}
	}
	files := folder{"cluster/all.yaml": repeated(fluxKustomization+"  path: apps/0000\n", releases)}
	changed := folder{}
	var builds, diffs []string
	for i := range releases {
		path := numbered("apps/0000/release.yaml", i)
		chart := i / releasesPerChart
		before, after := 1, 1
		if i == 0 {
			after++
		}
		files[path] = fmt.Sprintf(numbered(fleetRelease, i), chart, before)
		changed[path] = fmt.Sprintf(numbered(fleetRelease, i), chart, after)

		template := fmt.Sprintf("helm template app-%d %s --set replicaCount=", i, fleetChart(chart))
		builds = append(builds, fmt.Sprint(template, after))
		diff := fmt.Sprintf("diff <(%s%d) <(%s%d)", template, before, template, after)
		diffs = append(diffs, fmt.Sprintf("%s; test $? = %d", diff, after-before))
	}
	return errors.Join(files.write(), commit(), changed.write(), writeBuilds(builds), writeLines(diffsFile, diffs))
}

func fleetChart(i int) string { return filepath.Join(input, "charts", numbered("chart-0000", i)) }

// commit makes input a git repository with one commit.
func commit() error {
	const steps = "git init -q && git add . && git -c user.name=bench -c user.email=bench@example.com commit -qm fleet"
	command := exec.Command("sh", "-c", steps)
	command.Dir = input
	command.Stderr = os.Stderr
	return command.Run()
}
