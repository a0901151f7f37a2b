package finding

import "encoding/json"

// The actions of a Change.
const (
	Create    = "create"
	Update    = "update"
	Unchanged = "unchanged"
	Delete    = "delete"
	// Keep is for an object that leaves its unit, and stays in the cluster.
	Keep = "keep"
)

// Change is what applying the input does to one object.
type Change struct {
	Action   string    `json:"action"`
	Resource *Resource `json:"resource"`
	// Unit is the name of the unit that the object belongs to.
	Unit   string        `json:"unit,omitempty"`
	Fields []FieldChange `json:"fields,omitempty"`
	// Outline replaces Fields in text and Markdown when there are too many to read. Only a CRD has one.
	Outline []FieldChange `json:"-"`
	// Reason says why a controller keeps the object, leaves it alone or deletes it first.
	// It is worded to follow "because".
	Reason string `json:"reason,omitempty"`
	// Recreated is set if the object is deleted and created again.
	Recreated bool `json:"recreated,omitempty"`
	// Refused is set if the object has errors.
	Refused bool `json:"refused,omitempty"`
	// Warning says what else is lost when the object is deleted.
	Warning string `json:"warning,omitempty"`
}

// FieldChange is the change of one field. An added field has no Old, and a removed field has no New.
type FieldChange struct {
	Field string          `json:"field"`
	Old   json.RawMessage `json:"old,omitempty"`
	New   json.RawMessage `json:"new,omitempty"`
	// Summary replaces the values in an outline, as in "12 reworded".
	Summary string `json:"-"`
}
