package finding

import "github.com/slipway-krm/slipway/internal/text/yamlnode"

// Range is some text, from Start up to but not including End. Lines and columns count from 1, columns in characters.
// It is zero if only the file is known.
type Range struct{ Start, End yamlnode.Position }

// FileRange is a range of a file. Unlike a Place, it keeps no text alive.
type FileRange struct {
	// File is the path as the user would type it.
	File string
	Range
}

// Link is a location with a note on why it matters.
type Link struct {
	FileRange
	Note string
}
