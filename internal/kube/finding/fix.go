package finding

// Fix is the one remedy that a rule sees for a finding. It is only an offer, which the fix stage tries. The zero value is none.
type Fix struct {
	Kind FixKind
	// Old and New are the two names of a field, or the two versions.
	Old, New string
}

// FixKind says what a fix does to the finding's field.
type FixKind int

// The kinds of fix.
const (
	NoFix FixKind = iota
	// Rename gives the field another name.
	Rename
	// Quote makes text of a number or a boolean, as it was typed.
	Quote
	// Unquote makes an integer of its text.
	Unquote
	// Move gives the object another apiVersion.
	Move
)

// SettledFix is a fix that has been tried, as a report shows it. It never holds a value of the user's.
type SettledFix struct {
	Description string `json:"description"`
	// Edits are in the finding's file, in order.
	Edits []Edit `json:"edits"`
}

// Edit replaces the characters of a line from Column up to, but not including, EndColumn.
type Edit struct {
	Line      int    `json:"line"`
	Column    int    `json:"column"`
	EndColumn int    `json:"endColumn"`
	Text      string `json:"text"`
}
