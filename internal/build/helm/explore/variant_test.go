package explore

import (
	"reflect"
	"strings"
	"testing"
)

type tree = map[string]any

func settingAt(path string, value any) Setting {
	return Setting{Path: strings.Split(path, "."), Value: value}
}

func TestValuesMergesSettingsInOrder(t *testing.T) {
	for _, c := range []struct {
		name          string
		first, second Setting
		want          tree
	}{
		{"mappings merge", settingAt("a", tree{"b": "1"}), settingAt("a.c", "2"), tree{"a": tree{"b": "1", "c": "2"}}},
		{"a null stays", settingAt("a", tree{"b": "1"}), settingAt("a.b", nil), tree{"a": tree{"b": nil}}},
		{"a null replaces a mapping", settingAt("a.b", "1"), settingAt("a", nil), tree{"a": nil}},
		{"a mapping replaces a null", settingAt("a", nil), settingAt("a.b", "1"), tree{"a": tree{"b": "1"}}},
		{"a list is replaced", settingAt("a", []any{"1"}), settingAt("a", []any{"2"}), tree{"a": []any{"2"}}},
	} {
		if got := variantOf(c.first, c.second).Values(); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

func TestValuesSharesNothingWithTheSettings(t *testing.T) {
	value := func() tree { return tree{"list": []any{tree{"key": "1"}}} }
	v := variantOf(settingAt("a", value()), settingAt("a.b", "2"))
	clear(valueAt(v.Values(), []string{"a", "list", listItem}).(tree))
	if got := v.Settings[0].Value; !reflect.DeepEqual(got, value()) {
		t.Errorf("the setting has changed to %v", got)
	}
}
