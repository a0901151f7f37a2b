package yamltext

import (
	"sync"

	"go.yaml.in/yaml/v3"
)

// scratch has nodes for trees that are read once and dropped. Using them again spares the collector a quarter of a rendering's garbage.
var scratch = sync.Pool{New: func() any { return new([2 * largestBatch]yaml.Node) }}

// Peek is Parse for a short look. The nodes are used again afterwards, so look may keep their strings but nothing else.
func (d *Document) Peek(look func(*Tree)) {
	nodes := scratch.Get().(*[2 * largestBatch]yaml.Node)
	spare := nodes[:min(len(nodes), len(d.Body())/bytesPerNode+2)]
	look(d.parseInto(spare))
	clear(spare)
	scratch.Put(nodes)
}
