package finding

// Reason says why something was not checked. Each source and checker declares its own.
type Reason struct {
	// Noun names such a thing in the summary, in the singular.
	Noun string
}

// Unchecked is something in the input that was not read, rendered or validated.
type Unchecked struct {
	Reason Reason
	At     Location
}

// Of returns the entry for a whole file or directory.
func (r Reason) Of(file string) Unchecked { return Unchecked{Reason: r, At: Location{File: file}} }
