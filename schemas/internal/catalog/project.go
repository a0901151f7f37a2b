package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/yaml"
)

type (
	customKind    = apiextensionsv1.CustomResourceDefinition
	customVersion = apiextensionsv1.CustomResourceDefinitionVersion
)

// project is an entry of projects.yaml.
type project struct {
	Name    string `json:"name"`
	Module  string `json:"module"`
	Version string `json:"version"`
	// CRDs are globs of files in the module, and Types are packages in it.
	CRDs  []string `json:"crds"`
	Types []string `json:"types"`
	// Written names a file of CRDs beside projects.yaml, which is used in place of a module.
	Written string `json:"written"`
	// FilledIn names the required fields that a mutating webhook supplies.
	FilledIn []string `json:"filledIn"`
	// Older is the project's last version that serves the API versions which Version has dropped.
	Older string `json:"older"`
}

// load returns the project's CRDs. The root is the folder of projects.yaml.
func (p project) load(root string) (crds []customKind, err error) {
	if p.Written != "" {
		return fromFiles(filepath.Join(root, p.Written))
	}
	folder, err := p.download()
	if err != nil {
		return nil, err
	}
	if len(p.Types) > 0 {
		if crds, err = fromGoTypes(folder, p.Types); err != nil {
			return nil, err
		}
	}
	for _, glob := range p.CRDs {
		found, err := fromFiles(filepath.Join(folder, glob))
		if err != nil {
			return nil, err
		}
		crds = append(crds, found...)
	}
	return crds, nil
}

// download returns the module's folder. The go command checks its content against the checksum database.
func (p project) download() (string, error) {
	command := exec.Command("go", "mod", "download", "-json", p.Module+"@"+p.Version)
	command.Dir = os.TempDir()
	command.Stderr = os.Stderr
	out, runErr := command.Output()
	var module struct{ Dir, Error string }
	if err := json.Unmarshal(out, &module); err != nil {
		return "", errors.Join(runErr, err)
	}
	if module.Error != "" {
		return "", errors.New(module.Error)
	}
	return module.Dir, nil
}

func fromFiles(glob string) (crds []customKind, err error) {
	paths, err := filepath.Glob(glob)
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		found, err := fromFile(path)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		crds = append(crds, found...)
	}
	if len(crds) == 0 {
		return nil, fmt.Errorf("no CRD is in %s", glob)
	}
	return crds, nil
}

func fromFile(path string) (crds []customKind, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	documents := yaml.NewYAMLToJSONDecoder(bytes.NewReader(text))
	for {
		var crd customKind
		switch err := documents.Decode(&crd); {
		case errors.Is(err, io.EOF):
			return crds, nil
		case err != nil:
			return nil, err
		case crd.Kind == "CustomResourceDefinition":
			crds = append(crds, crd)
		}
	}
}

// tableHeader starts the generated part of the docs page.
const tableHeader = "| Project | Release | Kinds | API groups |\n|---|---|---|---|\n"

// row returns the project's line in the docs.
func (p project) row(crds []customKind) string {
	var groups []string
	for _, crd := range crds {
		groups = append(groups, "`"+crd.Spec.Group+"`")
	}
	slices.Sort(groups)
	versions := p.Version
	if p.Older != "" {
		versions += ", and " + p.Older
	}
	groupList := strings.Join(slices.Compact(groups), ", ")
	return fmt.Sprintf("| %s | %s | %d | %s |\n", p.Name, versions, len(crds), groupList)
}
