package finding

import "cmp"

// Position is a place in a text. Lines and columns count from 1, in
// characters; line 0 means the text as a whole.
type Position struct {
	Line, Column int
	// Width is the number of characters to underline.
	Width int
	// Excerpt is the source line, or the part of a long one that starts at ExcerptColumn.
	Excerpt       string
	ExcerptColumn int
}

// Location is a place in a file.
type Location struct {
	File string
	Position
	// Note says, in Via, what this place did to the value, as in "written here".
	Note string
	// Ignores lists the rules that comments suppress here.
	Ignores []string
}

// CompareLocations orders by file, line and column.
func CompareLocations(a, b Location) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
}
