package finding

import "github.com/slipway-krm/slipway/internal/text/yamlnode"

// Range is the text from Start up to but not including End. Lines and columns count from 1, columns in characters.
// It is zero if only the file is known.
type Range struct{ Start, End yamlnode.Position }

// FileRange is a range of a file. Unlike a Location, it does not keep the file's text in memory.
type FileRange struct {
	// File is the path as the user would type it.
	File string
	Range
}

// Link is a range of a file, with a note on how it relates to a finding.
type Link struct {
	FileRange
	Note string
}
