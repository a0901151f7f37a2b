package schemas

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"slices"
	"sort"
	"strconv"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/slipway-krm/slipway/internal/base/parallel"
	"github.com/slipway-krm/slipway/internal/kube/apidata"
)

var (
	// Each line is a name, the first and last release with this form, and JSON. Sorted by name.
	//go:embed data/definitions.tsv
	definitionTable string
	//go:embed data/resources.jsonl
	resourceTable string

	definitionLines = sync.OnceValue(func() []string { return strings.Split(strings.TrimSpace(definitionTable), "\n") })
	decoded         sync.Map // definitionKey to *apidata.Definition
)

type definitionKey struct {
	release Release
	name    string
}

// Resources lists every built-in resource of any release, removed ones too.
// It serves package openapi; its types are internal.
func Resources() []*apidata.Resource { return resources() }

var resources = sync.OnceValue(func() []*apidata.Resource {
	return parallel.Map(slices.Collect(strings.Lines(resourceTable)), mustDecode[apidata.Resource])
})

// Definition decodes a named type on first use, and is nil if the release
// lacks it. It serves package openapi; its types are internal.
func (r Release) Definition(name string) *apidata.Definition {
	key := definitionKey{r, name}
	if known, ok := decoded.Load(key); ok {
		return known.(*apidata.Definition)
	}
	lines, prefix := definitionLines(), name+"\t"
	for i := sort.SearchStrings(lines, prefix); i < len(lines) && strings.HasPrefix(lines[i], prefix); i++ {
		columns := strings.SplitN(lines[i], "\t", 4)
		first, _ := strconv.Atoi(columns[1])
		last, _ := strconv.Atoi(columns[2])
		if first <= int(r) && int(r) <= last {
			definition := mustDecode[apidata.Definition](columns[3])
			r.link(definition)
			known, _ := decoded.LoadOrStore(key, definition)
			return known.(*apidata.Definition)
		}
	}
	return nil
}

func (r Release) link(d *apidata.Definition) {
	if d == nil {
		return
	}
	if d.Ref != "" {
		d.Resolve = sync.OnceValue(func() *apidata.Definition { return r.Definition(d.Ref) })
	}
	r.link(d.Items)
	r.link(d.Values)
	for _, property := range d.Properties {
		r.link(property)
	}
}

func mustDecode[T apidata.Resource | apidata.Definition | apiextensionsv1.JSONSchemaProps](text string) *T {
	record := new(T)
	if err := json.Unmarshal([]byte(text), record); err != nil {
		panic(fmt.Sprintf("the embedded API data is damaged: %v", err))
	}
	return record
}
