package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/tools/go/packages"
	"sigs.k8s.io/controller-tools/pkg/crd"
	"sigs.k8s.io/controller-tools/pkg/loader"
	"sigs.k8s.io/controller-tools/pkg/markers"
)

// fromGoTypes makes CRDs as controller-gen does. It works in the module's own
// folder, so the types have the dependencies that the project pins.
func fromGoTypes(folder string, patterns []string) ([]customKind, error) {
	roots, err := loader.LoadRootsWithConfig(&packages.Config{Dir: folder}, patterns...)
	if err != nil {
		return nil, err
	}
	var generator crd.Generator
	registry := &markers.Registry{}
	if err := generator.RegisterMarkers(registry); err != nil {
		return nil, err
	}
	parser := &crd.Parser{
		Collector: &markers.Collector{Registry: registry},
		Checker:   &loader.TypeChecker{NodeFilters: []loader.NodeFilter{generator.CheckFilter()}},
		// Without this, the metadata of a template would have no fields.
		GenerateEmbeddedObjectMeta: true,
	}
	crd.AddKnownTypes(parser)
	for _, root := range roots {
		parser.NeedPackage(root)
	}
	for _, kind := range crd.FindKubeKinds(parser, crd.FindMetav1(roots)) {
		parser.NeedCRDFor(kind, nil)
		crd.FixTopLevelMetadata(parser.CustomResourceDefinitions[kind])
	}
	// Only the types in use are checked, so type errors are to be expected.
	if loader.PrintErrors(roots, packages.TypeError) {
		return nil, errors.New("controller-tools reported the errors above")
	}
	if len(parser.CustomResourceDefinitions) == 0 {
		return nil, fmt.Errorf("no kind is in %s", patterns)
	}
	return slices.Collect(maps.Values(parser.CustomResourceDefinitions)), nil
}
