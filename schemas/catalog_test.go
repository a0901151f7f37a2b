package schemas

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestCatalogIsUpToDate(t *testing.T) {
	written, err := filepath.Glob("written/*.yaml")
	if err != nil {
		t.Fatal(err)
	}
	sources := read(t, "projects.yaml")
	for _, path := range written {
		sources += read(t, path)
	}
	sum := sha256.Sum256([]byte(sources + catalogKindTable + catalogDefinitionTable))
	if fmt.Sprintf("%x\n", sum) != read(t, "data/catalog.sum") {
		t.Error("projects.yaml, a written CRD or the catalog's data was edited: run make catalog")
	}
	page := read(t, "../docs/catalog.md")
	for _, kind := range CatalogKinds() {
		name, version, _ := strings.Cut(kind.Project, " v")
		_, row, _ := strings.Cut(page, "\n| "+name+" | ")
		if versions, _, _ := strings.Cut(row, " |"); !strings.Contains(versions, "v"+version) {
			t.Fatalf("docs/catalog.md lacks %s: run make catalog", kind.Project)
		}
	}
}

func TestEveryCatalogKindResolvesInFull(t *testing.T) {
	for _, kind := range CatalogKinds() {
		schema := catalogDefinition(kind.Definition)
		text, err := json.Marshal(schema)
		if err != nil || schema.Type != "object" || strings.Contains(string(text), `"$ref":"`) {
			t.Errorf("%s/%s %s does not resolve: %v", kind.Group, kind.Version, kind.Kind, err)
		}
	}
}

func TestCatalogHasOnlyStructure(t *testing.T) {
	for _, authored := range []string{`"description":"`, `"title":"`, `"x-kubernetes-validations":[`} {
		if strings.Contains(catalogDefinitionTable, authored) {
			t.Errorf("the catalog has %s", authored)
		}
	}
}
