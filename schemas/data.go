package schemas

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"sort"
	"strconv"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/slipway-krm/slipway/internal/base/lazy"
	"github.com/slipway-krm/slipway/internal/kube/apidata"
)

var (
	// Each line is a name, the first and last Kubernetes version with this form, and JSON. Sorted by name.
	//go:embed data/definitions.tsv
	definitionTable string
	// Each line has the fields of an apidata.Resource, in their order.
	// Every run reads them all, and JSON would be slower.
	//go:embed data/resources.tsv
	resourceTable string

	definitionLines = sync.OnceValue(func() []string { return linesOf(definitionTable) })
	decoded         lazy.Map[definitionKey, *apidata.Definition]
)

type definitionKey struct {
	version Version
	name    string
}

// Resources lists the built-in resources of all Kubernetes versions, including removed ones.
// It serves package openapi; its types are internal.
func Resources() []*apidata.Resource { return resources() }

var resources = sync.OnceValue(func() (all []*apidata.Resource) {
	for line := range strings.Lines(resourceTable) {
		c := strings.Split(line, "\t")
		all = append(all, &apidata.Resource{
			Group:       c[0],
			Version:     c[1],
			Kind:        c[2],
			Plural:      c[3],
			ShortNames:  listIn(c[4]),
			Categories:  listIn(c[5]),
			Namespaced:  c[6] == "true",
			Stored:      c[7] == "true",
			Definition:  c[8],
			Replacement: c[9],
			First:       numberIn(c[10]),
			Last:        numberIn(c[11]),
			Deprecated:  numberIn(c[12]),
			Removed:     numberIn(c[13]),
		})
	}
	return all
})

func linesOf(table string) []string { return strings.Split(strings.TrimSpace(table), "\n") }

func listIn(column string) []string {
	if column == "" {
		return nil
	}
	return strings.Split(column, ",")
}

func numberIn(column string) int {
	number, err := strconv.Atoi(strings.TrimSpace(column))
	if err != nil {
		panic(damaged(err))
	}
	return number
}

func damaged(cause error) error { return fmt.Errorf("the embedded API data is damaged: %w", cause) }

// Definition decodes a named type on first use, and returns nil if this version
// lacks it. It serves package openapi; its types are internal.
func (v Version) Definition(name string) *apidata.Definition {
	return decoded.Get(definitionKey{v, name}, definitionKey.decode)
}

func (key definitionKey) decode() *apidata.Definition {
	minor := int(key.version)
	lines := definitionLines()
	prefix := key.name + "\t"
	for i := sort.SearchStrings(lines, prefix); i < len(lines) && strings.HasPrefix(lines[i], prefix); i++ {
		columns := strings.SplitN(lines[i], "\t", 4)
		if first, last := numberIn(columns[1]), numberIn(columns[2]); first <= minor && minor <= last {
			definition := mustDecode[apidata.Definition](columns[3])
			key.version.link(definition)
			return definition
		}
	}
	return nil
}

// link sets Resolve on each reference within a definition.
func (v Version) link(d *apidata.Definition) {
	if d == nil {
		return
	}
	if d.Ref != "" {
		d.Resolve = sync.OnceValue(func() *apidata.Definition { return v.Definition(d.Ref) })
	}
	v.link(d.Items)
	v.link(d.Values)
	for _, property := range d.Properties {
		v.link(property)
	}
}

func mustDecode[T apidata.Definition | apiextensionsv1.JSONSchemaProps](text string) *T {
	record := new(T)
	if err := json.Unmarshal([]byte(text), record); err != nil {
		panic(damaged(err))
	}
	return record
}
