package load

import (
	"sync"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/cache"
	"github.com/slipway-krm/slipway/internal/build/snapshot"
)

// Charts are the settings with which charts are rendered.
type Charts struct {
	KubernetesVersion string
	// Definitions are files and folders outside the input whose CRDs are at hand.
	// They are read from DefinedIn, since the input itself may not name them.
	Definitions []string
	DefinedIn   files.Files
	// The others are only for a chart that is judged alone. Values are files, and Set is as Helm's --set.
	Namespace, ReleaseName string
	Values, Set            []string
}

// HasValues reports whether the user has given any.
func (c Charts) HasValues() bool { return len(c.Values)+len(c.Set) > 0 }

// Pulled gives the folder of an item, if the cache has it. Each is looked up once, however many units need it.
func (in *Input) Pulled(item cache.Item) (folder string, pulled bool) {
	folder = in.pulled.Get(item, func(item cache.Item) string {
		folder, _ := in.Cache.Lookup(in.Files, item)
		return folder
	})
	return folder, folder != ""
}

// Once works something out once for an input, however many tasks ask. Each use has a key of a type of its own.
func Once[Key comparable, Value any](in *Input, key Key, work func() (Value, error)) (Value, error) {
	once, _ := in.shared.LoadOrStore(key, sync.OnceValues(work))
	return once.(func() (Value, error))()
}

// Memoize is Once for work that may serve other snapshots too. It must read only the files that it is given.
func Memoize[Key comparable, Value any](in *Input, f snapshot.Func[Key, Value], key Key, work func(files.Files) (Value, error)) (Value, error) {
	return f.Get(in.Context, in.Memo, in.Files, key, work)
}
