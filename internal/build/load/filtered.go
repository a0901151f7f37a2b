package load

import (
	"cmp"
	"sync"

	"github.com/slipway-krm/slipway/internal/base/files"
)

// Filtered returns the input without the files that a filter leaves out.
// Calls with equal keys share the filter, and the results of Once.
func Filtered[Key comparable](in *Input, key Key, filter func() files.Filter) *Input {
	type view struct {
		files  files.Files
		shared *sync.Map
	}
	v, _ := Once(in, key, func() (view, error) {
		return view{files: files.Filtered(in.Files, filter()), shared: &sync.Map{}}, nil
	})
	other := *in
	other.Files = v.files
	other.shared = v.shared
	other.unfiltered = in
	return &other
}

// Unfiltered returns the input that Filtered was given, or else the input itself.
func (in *Input) Unfiltered() *Input { return cmp.Or(in.unfiltered, in) }
