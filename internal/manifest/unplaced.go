package manifest

// Unplaced returns the document without its text, for input that nobody wrote
// as a file. Findings in it have no position, and cost nothing to locate.
func (d *Document) Unplaced() *Document {
	unplaced := *d
	unplaced.text, unplaced.root, unplaced.list = nil, nil, nil

	return &unplaced
}
