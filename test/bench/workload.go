//go:build bench && unix

package main

import (
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

var (
	//go:embed testdata/app.yaml
	app string
	//go:embed testdata/crd.yaml
	crd string
	//go:embed testdata/resource.yaml
	resource string
)

const (
	objectsPerApp = 10
	image         = "example.com/harbour/depot"
	newTag        = "2.0.0"
	// input is the file or folder that a workload makes in the working folder.
	input = "input"
)

// A workload writes so many objects as input.
type workload func(objects int) error

func numbered(template string, i int) string {
	return strings.ReplaceAll(template, "0000", strconv.Itoa(i))
}

// writeCopies never holds the whole text, since a child's peak memory counts this process's too.
func writeCopies(head, template string, copies int) error {
	file, err := os.Create(input)
	if err != nil {
		return err
	}
	_, err = file.WriteString(head)
	for i := 0; i < copies && err == nil; i++ {
		_, err = file.WriteString(numbered(template, i))
	}
	return errors.Join(err, file.Close())
}

func stream(objects int) error { return writeCopies("", "---\n"+app, objects/objectsPerApp) }

func definitions(objects int) error { return writeCopies("", "---\n"+crd, objects) }

func customResources(objects int) error {
	return writeCopies(numbered(crd, 0), "---\n"+resource, objects)
}

func documents() []string { return strings.Split(app, "---\n") }

func resourceList(objects int) error {
	var items strings.Builder
	for _, document := range documents() {
		items.WriteString("- " + strings.ReplaceAll(strings.TrimSpace(document), "\n", "\n  ") + "\n")
	}
	const head = "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:\n"
	return writeCopies(head, items.String(), objects/objectsPerApp)
}

func smallFiles(objects int) error {
	for i := range objects / objectsPerApp {
		folder := filepath.Join(input, strconv.Itoa(i))
		if err := os.MkdirAll(folder, 0o777); err != nil {
			return err
		}
		for j, document := range documents() {
			file := filepath.Join(folder, strconv.Itoa(j)+".yaml")
			if err := os.WriteFile(file, []byte(numbered(document, i)), 0o666); err != nil {
				return err
			}
		}
	}
	return nil
}

// writeKustomization asks kustomize for what slipway's flags ask.
func writeKustomization() error {
	const kustomization = "resources: [%s]\nnamespace: prod\nimages: [{name: %s, newTag: %s}]\n"
	return os.WriteFile("kustomization.yaml", fmt.Appendf(nil, kustomization, input, image, newTag), 0o666)
}
