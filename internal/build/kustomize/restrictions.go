package kustomize

import (
	"bytes"
	"slices"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/base/lazy"
)

// mayLeaveFolders reports whether a kustomization may name files outside its folder, as it may under Flux.
// A request's own boundary has been checked before the build.
func (b *build) mayLeaveFolders() bool {
	if b.request != nil {
		return b.request.Boundary != ""
	}
	return b.hasFluxObjects() && b.staysInRepository()
}

// hasFluxObjects reports whether the build's resources show that Flux applies it.
// It is false where Slipway prints the build itself, since that output must be what kustomize prints.
func (b *build) hasFluxObjects() bool {
	return !b.input.OwnOutput && slices.ContainsFunc(b.resources(), (*file).isForFlux)
}

var fluxVersion = lazy.Regexp(`apiVersion"?: *["']?(\w+\.toolkit\.fluxcd\.io|fluxcd\.controlplane\.io)/`)

func (f *file) isForFlux() bool {
	text := f.content().source.Text
	return bytes.Contains(text, []byte("fluxcd.")) && fluxVersion().Match(text)
}

// staysInRepository reports whether all the build's files are in the repository or the cache.
// Without a checkout, the given folder and the working folder count as the repository.
func (b *build) staysInRepository() bool {
	from := b.input.Files
	tops := files.PathSet{from.CheckoutOf(b.root.folder): true}
	if tops[""] {
		tops = files.PathSet{b.input.Root(): true, from.RealPath("."): true}
	}
	isOutside := func(f *file) bool { return !tops.Contains(f.real) && !b.input.Cache.Contains(from, f.real) }
	return !slices.ContainsFunc(flatMap(b.layers, (*layer).files), isOutside)
}
