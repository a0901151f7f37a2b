package fn

import (
	"context"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/slipway-krm/slipway/internal/base/parallel"
	"github.com/slipway-krm/slipway/internal/build/plain"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/build/worklist"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/image"
	"github.com/slipway-krm/slipway/internal/kube/imagetable"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/kube/secret"
	"github.com/slipway-krm/slipway/internal/stage"
	"github.com/slipway-krm/slipway/internal/stage/show"
	"github.com/slipway-krm/slipway/internal/text/yamlnode"
	"github.com/slipway-krm/slipway/lint"
	"github.com/slipway-krm/slipway/render"
)

// Image is a container image that the input deploys.
type Image struct {
	// Image is the fully qualified reference, such as docker.io/library/redis:7.
	Image     string          `json:"image"`
	Locations []ImageLocation `json:"places"`
}

// ImageLocation is a field that names an image. File and Line are where its author can change it.
type ImageLocation struct {
	File     string            `json:"file"`
	Line     int               `json:"line,omitempty"`
	Resource *finding.Resource `json:"resource"`
	Field    string            `json:"field"`
	Unit     string            `json:"unit,omitempty"`
}

// Images lists the images that the request's units deploy, as built and sorted by name. Of the render
// settings, only imageFields applies. The report says what could not be read or built.
func (w *Workspace) Images(ctx context.Context) (*lint.Report, []Image, error) {
	in, err := w.readChosen(ctx)
	if err != nil {
		return nil, nil, err
	}
	linter, err := w.linter()
	if err != nil {
		return nil, nil, err
	}
	renderer, err := render.New(render.Config{ImageFields: w.imageFields(in)}, linter.Catalog())
	if err != nil {
		return nil, nil, err
	}
	// The inputs of a failed build may have other images than its output would.
	built := slices.DeleteFunc(slices.Clone(in.units), func(u *unit.Unit) bool { return u.Missing == unit.TheBuild })
	documents := unit.NewCluster(built...).Documents
	rendering, err := renderer.Start(ctx, documents)
	if err != nil {
		return nil, nil, err
	}
	owners := unit.Owners(built)
	secrets := unit.NewSecrets(slices.Concat(in.units, in.unchosen))
	documentImages := make([]imageListing, len(documents.Documents))
	parallel.Each(len(documentImages), func(i int) {
		if ctx.Err() == nil { // the settle stage returns the error
			owner := owners[documents.Documents[i].Source]
			documentImages[i] = listImages(owner, documents.Parse(i), rendering.Images, secrets)
		}
	})
	judgement := stage.Judgement{KubernetesVersion: linter.Catalog().KubernetesVersion().String()}
	var uses []imageUse
	for _, l := range documentImages {
		judgement.Objects += l.objects
		judgement.Outcomes = append(judgement.Outcomes, stage.Each(l.findings...)...)
		uses = append(uses, l.uses...)
	}
	judgement.Outcomes = append(judgement.Outcomes, show.Explain(in.units, in.unchosen)...)
	unlisted := append(worklist.Unchecked(in.listed, in.units), plain.UnlistedImages(in.listed, in.units)...)
	settled, err := in.settle(ctx, linter, judgement, in.ofChosen(unlisted))
	return reportOf(settled), byImage(withoutRenderedValues(uses)), err
}

// imageFields merges that setting of the run's configuration and of the configurations that kustomizations list.
func (w *Workspace) imageFields(in *input) []types.FieldSpec {
	fields := slices.Clone(w.config.Render.ImageFields)
	for _, u := range in.units {
		for _, c := range in.configsOf(u.Functions) {
			for _, field := range c.config.Render.ImageFields {
				if !slices.Contains(fields, field) {
					fields = append(fields, field)
				}
			}
		}
	}
	return fields
}

// imageListing is the result for one document.
type imageListing struct {
	objects  int
	uses     []imageUse
	findings []finding.Finding
}

// imageUse is one field that names an image.
type imageUse struct {
	// ref is the reference as the field spells it.
	ref      image.Reference
	location ImageLocation
	unit     *unit.Unit
	// inValues is set if the field is among a release's values.
	inValues bool
	// prefix is the start of the name, if a chart is assumed to add it.
	prefix string
}

func listImages(u *unit.Unit, document *manifest.Parsed, images stage.Images, secrets *unit.Secrets) imageListing {
	sent := slices.DeleteFunc(slices.Clone(document.Objects), func(o *manifest.Object) bool { return !u.Sends(o) })
	l := imageListing{objects: len(sent), findings: slices.Clip(u.Downgrade(document.Findings))}
	report := func(f finding.Finding) { l.findings = append(l.findings, f) }
	for _, object := range sent {
		for _, field := range images.Find(object) {
			switch ref := field.Image(); {
			case strings.TrimSpace(ref.Name) == "": // a controller fills it in
			case holdsSecret(ref, secrets.HiddenIn(u)):
				const message = "an image is not listed, since it holds a value of a Secret"
				report(object.Finding(finding.Unchecked, field.NodeToBlame(), message))
			case image.Check(ref.Name) != nil:
				const message = "%q is not listed, since %q is no image's name"
				report(object.Finding(finding.Unchecked, field.NodeToBlame(), message, ref.String(), ref.Name))
			default:
				l.uses = append(l.uses, imageUse{
					ref:      ref,
					location: locationOfImage(u, object, field, secrets.CopiesIn(u)),
					unit:     u,
					inValues: field.InValues,
					prefix:   field.Prefix,
				})
			}
		}
	}
	return l
}

func holdsSecret(ref image.Reference, secrets secret.Masker) bool {
	text := ref.String()
	return secrets.For(secret.Field{Key: "image", Text: text}).Mask(text) != text
}

// locationOfImage locates an image field. copies masks the secret values that the object's name may contain.
func locationOfImage(u *unit.Unit, o *manifest.Object, field imagetable.Field, copies secret.Masker) ImageLocation {
	steps := o.Steps(field.NodeToBlame())
	location := field.Narrow(u.Locate(unit.FieldAt(o, steps)))
	return ImageLocation{
		File:     location.File,
		Line:     location.Span.Line,
		Resource: copies.MaskResource(o.Resource()),
		Field:    yamlnode.FormatPath(steps),
		Unit:     secret.Masker{}.Mask(u.Name),
	}
}

// withoutRenderedValues drops an image in a release's values if the rendered release has it too.
// The rendered one is more exact, since the chart may have added a registry or a tag.
func withoutRenderedValues(uses []imageUse) []imageUse {
	type nameEnd struct {
		parent *unit.Unit
		text   string
	}
	rendered := map[nameEnd]bool{}
	for _, use := range uses {
		if use.inValues || use.unit.Parent == nil {
			continue
		}
		for end := image.Qualify(use.ref.Name); end != ""; _, end, _ = strings.Cut(end, "/") {
			rendered[nameEnd{use.unit.Parent, end}] = true
		}
	}
	return slices.DeleteFunc(uses, func(use imageUse) bool {
		return use.inValues && rendered[nameEnd{use.unit, strings.TrimPrefix(use.ref.Name, use.prefix+"/")}]
	})
}

func byImage(uses []imageUse) []Image {
	locations := map[string][]ImageLocation{}
	for _, use := range uses {
		full := use.ref
		full.Name = image.Qualify(full.Name)
		locations[full.String()] = append(locations[full.String()], use.location)
	}
	images := []Image{}
	for _, name := range slices.Sorted(maps.Keys(locations)) {
		images = append(images, Image{Image: name, Locations: locations[name]})
	}
	return images
}
