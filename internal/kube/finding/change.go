package finding

import "encoding/json"

// The actions of a Change.
const (
	Create    = "create"
	Update    = "update"
	Unchanged = "unchanged"
	Delete    = "delete"
)

// Change is what applying a release does to one object.
type Change struct {
	Action   string    `json:"action"`
	Resource *Resource `json:"resource"`
	// Unit names what the object is applied with.
	Unit   string        `json:"unit,omitempty"`
	Fields []FieldChange `json:"fields,omitempty"`
	// Recreated says that the object is deleted and made anew, and so was judged as a new one.
	Recreated bool `json:"recreated,omitempty"`
	// Refused says that the object has errors.
	Refused bool `json:"refused,omitempty"`
	// Warning says what a deletion takes with it.
	Warning string `json:"warning,omitempty"`
}

// FieldChange has no Old for a field that is added, and no New for one that is removed.
type FieldChange struct {
	Field string          `json:"field"`
	Old   json.RawMessage `json:"old,omitempty"`
	New   json.RawMessage `json:"new,omitempty"`
}
