package templates

import (
	"encoding/json"
	"reflect"
	"strings"
	"sync"
	"time"

	"sigs.k8s.io/yaml"
)

// These conversions are cached. YAML is most of what templates cost, and a chart's releases convert the same values.
var (
	jsonToYAML = conversion{convert: yaml.JSONToYAML}
	yamlToJSON = conversion{convert: yaml.YAMLToJSON}
)

const (
	// maxCached bounds the bytes in the cache of one conversion.
	maxCached = 4 << 20
	// entrySize is the memory that a cache entry takes besides its texts.
	entrySize = 64
)

// conversion is a function with a cache, which is emptied when it is full. It is safe for concurrent use.
type conversion struct {
	convert func([]byte) ([]byte, error)

	mutex   sync.Mutex
	results map[string]string
	size    int
}

func (c *conversion) of(text string) (string, error) {
	c.mutex.Lock()
	result, isKnown := c.results[text]
	c.mutex.Unlock()
	if isKnown {
		return result, nil
	}
	converted, err := c.convert([]byte(text))
	if result = string(converted); err == nil {
		c.remember(text, result)
	}
	return result, err
}

func (c *conversion) remember(text, result string) {
	size := len(text) + len(result) + entrySize
	if size > maxCached {
		return
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.results == nil || c.size+size > maxCached {
		c.results = map[string]string{}
		c.size = 0
	}
	c.results[strings.Clone(text)] = result // the text may be a part of a far longer one
	c.size += size
}

// toYAML returns "" for a value that it cannot encode, as in Helm.
func toYAML(value any) string {
	encoded, err := json.Marshal(value)
	if err != nil {
		return ""
	}
	text, _ := jsonToYAML.of(string(encoded))
	return strings.TrimSuffix(text, "\n")
}

func fromYAML(text string) map[string]any {
	mapping := map[string]any{}
	encoded, _ := yamlToJSON.of(text)
	if strings.HasPrefix(encoded, "{") && json.Unmarshal([]byte(encoded), &mapping) == nil {
		return mapping
	}
	// The text is no mapping. A chart may print the error, so that must have Helm's words.
	if err := yaml.Unmarshal([]byte(text), &mapping); err != nil {
		return map[string]any{"Error": err.Error()}
	}
	return mapping
}

func fromJSON(text string) map[string]any {
	mapping := map[string]any{}
	if err := json.Unmarshal([]byte(text), &mapping); err != nil {
		return map[string]any{"Error": err.Error()}
	}
	return mapping
}

// quickCopy replaces sprig's deepCopy, which visits each byte of a chart's files when it is given the root context.
// Its copies share those bytes, which no template can change.
func quickCopy(ofSprig func(any) any) func(any) any {
	return func(value any) any {
		if value == nil {
			return ofSprig(value) // it fails, with the message that users know from Helm
		}
		return copyOf(reflect.ValueOf(value)).Interface()
	}
}

func copyOf(value reflect.Value) reflect.Value {
	switch kind := value.Kind(); {
	case kind == reflect.Interface && !value.IsNil():
		return copyOf(value.Elem())
	case kind == reflect.Map && !value.IsNil():
		copied := reflect.MakeMapWithSize(value.Type(), value.Len())
		for key, item := range value.Seq2() {
			copied.SetMapIndex(key, copyOf(item))
		}
		return copied
	case kind == reflect.Slice && !value.IsNil() && value.Type().Elem().Kind() != reflect.Uint8:
		copied := reflect.MakeSlice(value.Type(), value.Len(), value.Len())
		if value.Type().Elem().Kind() == reflect.String { // such as the cluster's many API versions
			reflect.Copy(copied, value)
			return copied
		}
		for i := range value.Len() {
			copied.Index(i).Set(copyOf(value.Index(i)))
		}
		return copied
	case kind == reflect.Pointer && !value.IsNil():
		copied := reflect.New(value.Type().Elem())
		copied.Elem().Set(copyOf(value.Elem()))
		return copied
	case kind == reflect.Struct && value.Type() != reflect.TypeFor[time.Time]():
		copied := reflect.New(value.Type()).Elem()
		for i := range value.NumField() {
			if field := copied.Field(i); field.CanSet() { // sprig loses the unexported fields too
				field.Set(copyOf(value.Field(i)))
			}
		}
		return copied
	}
	return value
}
