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

// Image is one that the input deploys.
type Image struct {
	// Image has its name in full, as in docker.io/library/redis:7.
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

// Images lists what the request's units deploy, as built and sorted by name. Of the render
// settings, only imageFields counts. The report says what could not be read or built.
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
	// What lies beneath a failed build may have other images than the build would.
	built := slices.DeleteFunc(slices.Clone(in.units), func(u *unit.Unit) bool { return u.Missing == unit.TheBuild })
	documents := unit.Together(built...).Documents
	rendering, err := renderer.Start(ctx, documents)
	if err != nil {
		return nil, nil, err
	}
	owners, secrets := unit.Owners(built), unit.SecretsOf(slices.Concat(in.units, in.unchosen))
	documentImages := make([]imageListing, len(documents.Documents))
	parallel.Each(len(documentImages), func(i int) {
		if ctx.Err() == nil { // settling gives the error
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

// imageFields are those of the configuration, and of those that the kustomizations list.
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

// imageListing is what one document has.
type imageListing struct {
	objects  int
	uses     []imageUse
	findings []finding.Finding
}

type imageUse struct {
	typed    image.Reference
	location ImageLocation
	unit     *unit.Unit
	inValues bool
	// prefix is the start of the name that a chart is taken to add.
	prefix string
}

func listImages(u *unit.Unit, document *manifest.Parsed, images stage.Images, secrets *unit.Secrets) imageListing {
	sent := slices.DeleteFunc(slices.Clone(document.Objects), func(o *manifest.Object) bool { return !u.Sends(o) })
	l := imageListing{objects: len(sent), findings: slices.Clip(u.Excused(document.Findings))}
	for _, object := range sent {
		for _, field := range images.Find(object) {
			switch typed := field.Image(); {
			case strings.TrimSpace(typed.Name) == "": // a controller fills it in
			case holdsSecret(typed, secrets.In(u)):
				f := object.Finding(finding.Unchecked, field.NodeToBlame(), "an image is not listed, since it holds a value of a Secret")
				l.findings = append(l.findings, f)
			case image.Check(typed.Name) != nil:
				f := object.Finding(finding.Unchecked, field.NodeToBlame(), "%q is not listed, since %q is no image's name", typed.String(), typed.Name)
				l.findings = append(l.findings, f)
			default:
				l.uses = append(l.uses, imageUse{
					typed: typed, location: locationOfImage(u, object, field, secrets.CopiesIn(u)),
					unit: u, inValues: field.InValues, prefix: field.Prefix,
				})
			}
		}
	}
	return l
}

func holdsSecret(typed image.Reference, secrets secret.Masker) bool {
	text := typed.String()
	return secrets.For(secret.Field{Key: "image", Text: text}).Mask(text) != text
}

func locationOfImage(u *unit.Unit, object *manifest.Object, field imagetable.Field, copies secret.Masker) ImageLocation {
	steps := object.Steps(field.NodeToBlame())
	location := field.Narrow(u.Locate(unit.FieldAt(object, steps)))
	return ImageLocation{
		File: location.File, Line: location.Span.Line, Resource: copies.MaskResource(object.Resource()),
		Field: yamlnode.FormatPath(steps), Unit: secret.Masker{}.Mask(u.Name),
	}
}

// withoutRenderedValues leaves out an image in a release's values if the release was rendered
// and has it, since the chart may have added a registry or a tag.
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
		for end := image.Qualify(use.typed.Name); end != ""; _, end, _ = strings.Cut(end, "/") {
			rendered[nameEnd{use.unit.Parent, end}] = true
		}
	}
	return slices.DeleteFunc(uses, func(use imageUse) bool {
		return use.inValues && rendered[nameEnd{use.unit, strings.TrimPrefix(use.typed.Name, use.prefix+"/")}]
	})
}

func byImage(uses []imageUse) []Image {
	locations := map[string][]ImageLocation{}
	for _, use := range uses {
		full := use.typed
		full.Name = image.Qualify(full.Name)
		locations[full.String()] = append(locations[full.String()], use.location)
	}
	images := []Image{}
	for _, name := range slices.Sorted(maps.Keys(locations)) {
		images = append(images, Image{Image: name, Locations: locations[name]})
	}
	return images
}
