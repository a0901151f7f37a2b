// Package promote makes overlays build the images that the settings ask for.
//
// An image is changed where it is decided. If a file of the input spells the image as it is built, rendering edits
// that file. Otherwise this package edits the rule of the overlay's function or its images entry, or adds an entry.
package promote

import (
	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/kustomize"
	"github.com/slipway-krm/slipway/internal/build/unit"
	"github.com/slipway-krm/slipway/internal/kube/finding"
	"github.com/slipway-krm/slipway/internal/kube/image"
	"github.com/slipway-krm/slipway/internal/kube/imagetable"
	"github.com/slipway-krm/slipway/internal/kube/manifest"
	"github.com/slipway-krm/slipway/internal/stage"
	"github.com/slipway-krm/slipway/internal/text/yamltext"
)

// Input is what a promotion starts from.
type Input struct {
	Files    files.Files
	Overlays []*kustomize.Overlay
	// Built has the unit of each overlay, before any edit.
	Built  []*unit.Unit
	Images stage.Images
	// ImagesOf returns the image settings of the function that a call has run.
	ImagesOf func(unit.Call) stage.Images
	// Named holds the real paths that the user gave, and Editable the real paths of the files that rendering edits.
	Named, Editable map[string]bool
	// Names are the image names of the rules that apply to every container.
	Names []string
}

// Promotion is the edits of some overlays' images entries.
type Promotion struct {
	in       Input
	overlays []*overlay
	// readers maps the real path of a file to the overlays that build it.
	readers map[string][]*overlay
	// hasEntry holds the image names that an entry of any kustomization matches.
	hasEntry map[string]bool
	// edited lists the kustomizations and configurations, each once. byPath has the same by their real paths.
	edited []*entries
	byPath map[string]*entries
}

type overlay struct {
	*kustomize.Overlay
	entries *entries
	// byEntry holds the image names, as written, whose version or new name an entry decides.
	byEntry map[string]bool
	// aliases maps a new name to the names that entries rename to it.
	aliases map[string][]string
}

// Plan decides where each image is changed, and edits the entries.
func Plan(in Input) *Promotion {
	p := &Promotion{
		in:       in,
		readers:  map[string][]*overlay{},
		hasEntry: map[string]bool{},
		byPath:   map[string]*entries{},
	}
	for _, given := range in.Overlays {
		o := &overlay{
			Overlay: given,
			entries: p.entriesOf(given.Source),
			byEntry: map[string]bool{},
			aliases: map[string][]string{},
		}
		for _, entry := range o.Images {
			name := image.Split(entry.Name).Name
			p.hasEntry[name] = true
			o.byEntry[name] = true
			if entry.NewName != "" {
				o.byEntry[entry.NewName] = true
			}
			o.addAlias(name, entry.NewName)
		}
		for path := range o.Resources {
			p.readers[path] = append(p.readers[path], o)
		}
		p.overlays = append(p.overlays, o)
	}
	for i, o := range p.overlays {
		if in.Built[i].Missing == unit.TheBuild {
			p.planUnbuilt(o)
		} else {
			p.plan(o, in.Built[i])
		}
	}
	return p
}

func (p *Promotion) entriesOf(source *yamltext.Source) *entries {
	real := p.in.Files.RealPath(source.Name)
	if p.byPath[real] == nil {
		p.byPath[real] = readEntries(source)
		p.edited = append(p.edited, p.byPath[real])
	}
	return p.byPath[real]
}

func (p *Promotion) plan(o *overlay, built *unit.Unit) {
	p.addFunctionAliases(o, built)
	for _, uses := range p.decidedUses(o, built) {
		if uses[0].isByRule() {
			for _, u := range uses {
				o.byEntry[u.alias] = true
			}
			if change, ok := uses.change(); ok {
				p.setRule(uses[0].rule, change)
			}
			continue
		}
		name := uses[0].from.Name
		containers := uses.inContainers()
		for _, use := range containers.toChange() {
			// A new name in a shared file would no longer match the entries for the old name.
			if !p.isWrittenInInput(o, use) || use.to.Name != name && p.hasEntry[name] {
				o.byEntry[name] = true
			}
		}
		if o.byEntry[name] {
			o.set(containers)
		}
	}
}

// set edits the entries that decide some uses, if any can do what is wanted.
func (o *overlay) set(all uses) {
	if o.setByAlias(all) {
		return
	}
	if change, ok := all.change(); ok {
		o.entries.set(all[0].from.Name, change)
	}
}

// isWrittenInInput reports whether rendering may edit the text that a built image comes from.
// For an overlay that the user named, that is only a file that it lists itself, since others may share its bases.
func (p *Promotion) isWrittenInInput(o *overlay, u use) bool {
	steps := u.object.Steps(u.field.NodeToBlame())
	location := u.unit.Locate(unit.FieldAt(u.object, steps))
	path := p.in.Files.RealPath(location.File)
	isOwn, isResource := o.Resources[path]
	return location.Exact && isResource && p.in.Editable[path] && (isOwn || !p.in.Named[o.Folder])
}

// planUnbuilt plans for an overlay whose build has failed. It looks at the entries alone, since the images are unknown.
func (p *Promotion) planUnbuilt(o *overlay) {
	var assumed uses
	hasEntry := map[string]bool{}
	for _, entry := range o.entries.all() {
		u := use{from: resultOf(entry), alias: matchedName(entry)}
		if u.alias == u.from.Name {
			u.alias = o.onlyAlias(u.from.Name)
		}
		hasEntry[image.Normalize(u.from.Name)] = true
		hasEntry[image.Normalize(u.alias)] = true
		assumed = append(assumed, u)
	}
	for _, name := range p.in.Names {
		if p.in.Named[o.Folder] && !hasEntry[image.Normalize(name)] {
			assumed = append(assumed, use{from: image.Reference{Name: name}, alias: o.onlyAlias(name)})
		}
	}
	for _, u := range assumed {
		u.to = p.in.Images.Wanted(nil, "", u.from, u.alias)
		if u.to != u.from {
			o.byEntry[u.from.Name] = true
			o.set(uses{u})
		}
	}
}

// IsExempt reports whether rendering must leave an image in a file alone, since entries decide it in every build.
func (p *Promotion) IsExempt(object *manifest.Object, field imagetable.Field) bool {
	readers := p.readers[p.in.Files.RealPath(object.Tree.Document.Source.Name)]
	for _, o := range readers {
		if !o.byEntry[field.Image().Name] {
			return false
		}
	}
	return len(readers) > 0 && isInContainer(field)
}

// Correct is given the builds of the edited overlays. It sets entries for the images that are still not as wanted,
// such as one that a patch repeats. It reports whether it has edited any.
func (p *Promotion) Correct(built []*unit.Unit) (edited bool) {
	for i, o := range p.overlays {
		for _, uses := range p.decidedUses(o, built[i]) {
			if change, ok := uses.change(); ok && !uses[0].isByRule() {
				o.entries.set(uses[0].from.Name, change)
				edited = true
			}
		}
	}
	return edited
}

// Check is given the builds of the edited overlays, and reports each image that is not as wanted.
func (p *Promotion) Check(built []*unit.Unit) (findings []finding.Finding) {
	for i, o := range p.overlays {
		missed := o.missed(p.decidedUses(o, built[i]))
		if missed == nil && hasOwnFunction(built[i]) { // a transformer after the function may undo its work
			missed = o.missed(p.builtUses(o, built[i]))
		}
		findings = append(findings, missed...)
		for _, object := range built[i].Documents().Objects() {
			findings = append(findings, p.in.Images.Stays(object)...)
		}
	}
	return findings
}

func (o *overlay) missed(all []uses) (findings []finding.Finding) {
	for _, uses := range all {
		help := "no images entry reaches this field; edit the file or the setting that it comes from"
		if _, ok := uses.change(); !ok {
			help = "an images entry would also change other containers of that image; use a patch in the kustomization"
		}
		if r := uses[0].rule; uses[0].isByRule() {
			help = "edit the rule at " + r.config.Location(r.config.Steps(r.node)).String() + " by hand; " +
				"it also covers other images, lies outside the given paths or is not under render.images"
		}
		for _, u := range uses.toChange() {
			const message = "%s would still build %s, and not %s"
			f := u.object.Finding(finding.RenderFailed, u.field.NodeToBlame(), message, o.Source.Name, u.from, u.to)
			findings = append(findings, f.WithHelp(help))
		}
	}
	return findings
}

// Edits returns the kustomizations and configurations, and their new text.
func (p *Promotion) Edits() (sources []*yamltext.Source, pieces []yamltext.Piece, findings []finding.Finding) {
	for _, e := range p.edited {
		written, err := e.write()
		if err != nil {
			f := finding.New(finding.RenderFailed, "%v", err)
			findings = append(findings, f.In(finding.Location{File: e.source.Name}))
		}
		sources = append(sources, e.source)
		pieces = append(pieces, written...)
	}
	return sources, pieces, findings
}
