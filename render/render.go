// Package render sets images, namespace and pull policy, applies patches, and
// prepares install bundles. Only the bytes that were asked for change.
//
// Each object goes through the same steps: patches, drop, images, registries,
// pull policy, namespace, clean. The objects are put in order last.
package render

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"sigs.k8s.io/kustomize/kyaml/kio"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
	"github.com/slipway-krm/slipway/openapi"
)

// Renderer applies one Config. It is safe for concurrent use.
type Renderer struct {
	config  Config
	catalog *openapi.Catalog
	patches []patch
}

var _ kio.Filter = (*Renderer)(nil)

// New checks the configuration and reads its patch files. A nil catalog means the latest Kubernetes version
// and the embedded projects. CRDs among the rendered objects are used in addition to the catalog.
func New(config Config, catalog *openapi.Catalog) (*Renderer, error) {
	err := config.validate()
	if err == nil && catalog == nil {
		catalog, err = defaultCatalog()
	}
	if err != nil {
		return nil, err
	}
	patches, err := readPatches(config.Patches)
	if err != nil {
		return nil, err
	}
	return &Renderer{config: config, catalog: catalog, patches: patches}, nil
}

func defaultCatalog() (*openapi.Catalog, error) {
	catalog, err := openapi.NewCatalog("")
	if err == nil {
		catalog.UseProjects()
	}
	return catalog, err
}

// Filter renders nodes and returns new ones. It fails on any error, and ignores warnings.
func (r *Renderer) Filter(nodes []*kyaml.RNode) ([]*kyaml.RNode, error) {
	var sources []*yamltext.Source
	for i, node := range nodes {
		if node.IsNil() || node.IsTaggedNull() {
			continue
		}
		text, err := node.String()
		if err != nil {
			return nil, err
		}
		sources = append(sources, &yamltext.Source{Name: fmt.Sprintf("item %d", i), Text: []byte(text)})
	}
	rendering, err := r.Start(context.Background(), manifest.NewBatch(sources...))
	if err != nil {
		return nil, err
	}
	var findings []finding.Finding
	for i := range rendering.Documents.Documents {
		findings = append(findings, rendering.Documents.Parse(i).Findings...)
	}
	pieces, ownFindings := rendering.Finish()
	if err := errorOf(append(findings, ownFindings...)); err != nil {
		return nil, err
	}
	rendered := make([]*kyaml.RNode, len(pieces))
	for i, piece := range pieces {
		if rendered[i], err = kyaml.Parse(string(piece.Body())); err != nil {
			return nil, err
		}
	}
	return rendered, nil
}

// errorOf joins the errors among the findings. It returns nil if there are only warnings.
func errorOf(findings []finding.Finding) error {
	var errs []error
	for _, f := range finding.Errors(findings) {
		about := cmp.Or(f.Location().File, f.Field(), "render")
		if resource := f.Subject().Resource; resource != nil {
			about = resource.String()
		}
		errs = append(errs, fmt.Errorf("%s: %s", about, f.Message()))
	}
	return errors.Join(errs...)
}
