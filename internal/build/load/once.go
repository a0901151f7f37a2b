package load

import (
	"sync"

	"github.com/slipway-krm/slipway/internal/base/files"
	"github.com/slipway-krm/slipway/internal/build/cache"
	"github.com/slipway-krm/slipway/internal/build/snapshot"
)

// Pulled returns the folder of an item, if the cache has it. Each item is looked up once, however many units need it.
func (in *Input) Pulled(item cache.Item) (folder string, pulled bool) {
	folder = in.pulled.Get(item, func(item cache.Item) string {
		folder, _ := in.Cache.Lookup(in.Files, item)
		return folder
	})
	return folder, folder != ""
}

// Once computes a value once for an input, however many tasks ask. Each caller must use a key type of its own.
func Once[Key comparable, Value any](in *Input, key Key, work func() (Value, error)) (Value, error) {
	once, _ := in.shared.LoadOrStore(key, sync.OnceValues(work))
	return once.(func() (Value, error))()
}

// Memoize is like Once, for work whose result may serve other snapshots too.
// The work must read only through the files that it is given.
func Memoize[Key comparable, Value any](
	in *Input, f snapshot.Func[Key, Value], key Key, work func(files.Files) (Value, error),
) (Value, error) {
	return f.Get(in.Context, in.Memo, in.Files, key, work)
}
