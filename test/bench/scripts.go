//go:build bench && unix

package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
)

const buildsFile = "builds.txt"

// script runs a file's lines, one on each core.
func script(file string) []string {
	const each = `tr '\n' '\0' <%s | xargs -0 -n1 -P%d bash -o pipefail -c`
	return []string{"sh", "-c", fmt.Sprintf(each, file, runtime.NumCPU())}
}

// writeBuilds writes the usual way to check a repository, which pipes each build into kubeconform.
func writeBuilds(commands []string) error {
	const check = " | kubeconform -strict -ignore-missing-schemas -schema-location '" + schemaLocation + "'"
	var lines []string
	for _, command := range commands {
		lines = append(lines, command+check)
	}
	return writeLines(buildsFile, lines)
}

func writeLines(file string, lines []string) error {
	return os.WriteFile(file, []byte(strings.Join(lines, "\n")+"\n"), 0o666)
}

// createChart writes Helm's starter chart.
func createChart(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	if err := exec.Command("helm", "create", path).Run(); err != nil {
		return fmt.Errorf("helm create: %w", err)
	}
	return nil
}

// overlays writes four overlays for each base.
func overlays(builds int) error {
	const kustomization = "resources: [../base]\nnamespace: stage-%d\nimages: [{name: %s, newTag: %s}]\n"
	files := folder{}
	var commands []string
	for i := range builds {
		base := numbered("0000/base", i/4)
		overlay := fmt.Sprintf("%d/stage-%d", i/4, i%4)
		files[base+"/all.yaml"] = numbered(app, i/4)
		files[base+"/kustomization.yaml"] = "resources: [all.yaml]\n"
		files[overlay+"/kustomization.yaml"] = fmt.Sprintf(kustomization, i, image, newTag)
		commands = append(commands, "kustomize build "+filepath.Join(input, overlay))
	}
	return errors.Join(files.write(), writeBuilds(commands))
}

// charts writes Helm's starter chart, with three sets of values for each.
func charts(builds int) error {
	files := folder{}
	var commands []string
	for i := range max(1, builds/3) {
		name := "chart-" + strconv.Itoa(i)
		chart := filepath.Join(input, name)
		if err := createChart(chart); err != nil {
			return err
		}
		commands = append(commands, "helm template "+chart)
		for _, part := range []string{"ingress", "autoscaling"} {
			values := filepath.Join(name, "ci", part+"-values.yaml")
			files[values] = part + ": {enabled: true}\n"
			commands = append(commands, "helm template "+chart+" -f "+filepath.Join(input, values))
		}
	}
	return errors.Join(files.write(), writeBuilds(commands))
}
