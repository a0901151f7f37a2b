package finding

// Fix is the edit that a rule proposes for a finding. The fix stage tries it before it is shown or made.
// The zero value proposes nothing.
type Fix struct {
	Kind FixKind
	// Old and New are the field's names for Rename, and the API versions for Move.
	Old, New string
}

// FixKind says what a fix does to the finding's field.
type FixKind int

// The kinds of fix.
const (
	NoFix FixKind = iota
	// Rename gives the field another name.
	Rename
	// Quote turns a number or a boolean into a string, exactly as it was written.
	Quote
	// Unquote turns a string of digits into an integer.
	Unquote
	// Move gives the object another apiVersion.
	Move
)

// SettledFix is a fix that has been tried, as a report shows it. It never contains a value from the user's files.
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
