package manifest

import "cmp"

// Compare orders documents by file, and then as they stand in it.
func Compare(a, b *Document) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line(), b.Line()), cmp.Compare(a.column(), b.column()))
}

// column tells apart documents of JSON that share a line.
func (d *Document) column() int {
	switch {
	case d.root == nil:
		return d.start.Column
	case d.root.Line == 1:
		return d.text.column + d.root.Column
	default:
		return d.root.Column
	}
}
