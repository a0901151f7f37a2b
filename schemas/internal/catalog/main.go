// Command catalog writes the catalog of custom resources, from the projects in
// schemas/projects.yaml. `make catalog` runs it in this folder.
package main

import (
	"crypto/sha256"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"
)

// These are relative to the folder of package schemas.
const (
	projectsFile    = "projects.yaml"
	writtenFiles    = "written/*.yaml"
	kindsFile       = "data/catalog-kinds.tsv"
	definitionsFile = "data/catalog-definitions.tsv"
	sumFile         = "data/catalog.sum"
	pageFile        = "../docs/catalog.md"
)

func main() {
	log.SetFlags(0)
	if err := generate(filepath.Join("..", "..")); err != nil {
		log.Fatal(err)
	}
}

func generate(root string) error {
	table, err := os.ReadFile(filepath.Join(root, projectsFile))
	if err != nil {
		return err
	}
	var projects []project
	if err := yaml.UnmarshalStrict(table, &projects); err != nil {
		return fmt.Errorf("%s: %w", projectsFile, err)
	}
	page, err := os.ReadFile(filepath.Join(root, pageFile))
	if err != nil {
		return err
	}
	prose, _, found := strings.Cut(string(page), tableHeader)
	if !found {
		return fmt.Errorf("%s lacks the table of projects", pageFile)
	}
	all := newIndex()
	var rows string
	for _, p := range projects {
		crds, err := all.addProject(p, root)
		if err != nil {
			return fmt.Errorf("%s: %w", p.Name, err)
		}
		rows += p.row(crds)
	}
	kinds := sortedLines(all.kinds)
	definitions := sortedLines(all.definitions)
	written, err := readAll(filepath.Join(root, writtenFiles))
	if err != nil {
		return err
	}
	// A test compares this sum, and so notices offline if the inputs or the data were edited without the other.
	sum := sha256.Sum256(slices.Concat(table, written, []byte(kinds), []byte(definitions)))
	for file, text := range map[string]string{
		kindsFile:       kinds,
		definitionsFile: definitions,
		sumFile:         fmt.Sprintf("%x\n", sum),
		pageFile:        prose + tableHeader + rows,
	} {
		if err := os.WriteFile(filepath.Join(root, file), []byte(text), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// readAll joins the files that a glob matches, in the order of their names.
func readAll(glob string) (all []byte, err error) {
	paths, err := filepath.Glob(glob)
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		all = append(all, text...)
	}
	return all, nil
}

// sortedLines returns a line for each entry: its key, a tab and its value.
func sortedLines(entries map[string]string) string {
	var lines []string
	for key, value := range entries {
		lines = append(lines, key+"\t"+value+"\n")
	}
	slices.Sort(lines)
	return strings.Join(lines, "")
}
