package openapi

import (
	"fmt"
	"strings"
	"testing"
)

//nolint:lll // A table of raw fixtures, with one on each line.
func TestBoundsFitTheirType(t *testing.T) {
	for given, want := range map[string]string{
		`{"type": "integer", "minimum": -9223372036854776000, "maximum": 18446744073709552000}`: `{"type": "integer"}`,
		`{"type": "integer", "exclusiveMaximum": 9223372036854775807}`:                          `{"type": "integer"}`,
		`{"type": "integer", "format": "int32", "minimum": 0, "maximum": 4294967295}`:           `{"type": "integer", "format": "int32", "minimum": 0}`,
		`{"type": "integer", "exclusiveMinimum": 0.5, "exclusiveMaximum": 9}`:                   `{"type": "integer", "minimum": 1, "maximum": 9, "exclusiveMaximum": true}`,
		`{"type": "string", "minLength": 1, "maxLength": 9223372036854776000}`:                  `{"type": "string", "minLength": 1}`,
		`{"type": "number", "minimum": 0.5}`:                                                    `{"type": "number", "minimum": 0.5}`,
	} {
		widget, err := loadWidget(t, "widget_v1.json", withField(given))
		if err != nil {
			t.Fatal(err)
		}
		sameJSON(t, widget.Properties["field"], want)
	}
}

func TestReferencesExpandWithinLimits(t *testing.T) {
	for _, c := range []struct {
		levels  int
		fields  string
		refusal string
	}{
		{4, `"a": NEXT, "b": NEXT`, ""},
		{40, `"a": NEXT, "b": NEXT`, "32 MiB"},
		{600, `"a": NEXT`, "500 levels"},
	} {
		definitions := fmt.Sprintf(`"%d": {}`, c.levels)
		for i := range c.levels {
			fields := strings.ReplaceAll(c.fields, "NEXT", fmt.Sprintf(`{"$ref": "#/$defs/%d"}`, i+1))
			definitions += fmt.Sprintf(`, "%d": {"properties": {%s}}`, i, fields)
		}
		text := `{"properties": {"spec": {"$ref": "#/$defs/0"}}, "$defs": {` + definitions + `}}`
		_, err := loadWidget(t, "widget_v1.json", text)
		if (err == nil) != (c.refusal == "") || err != nil && !strings.Contains(err.Error(), c.refusal) {
			t.Errorf("%d levels: got %v, want %q", c.levels, err, c.refusal)
		}
	}
}
