package finding

// Reason says why something was not checked. Each source and checker declares its own.
type Reason struct {
	// ID names it in JSON, as in no-schema. Programs depend on it.
	ID string
	// Noun names such a thing in the summary. "{s}" marks where the plural's s goes, if not at the end.
	Noun string
	// Advice, if any, tells the reader of the summary how to get it checked.
	Advice string
	// Harmless says that it is plainly not meant for a cluster, or was left out on purpose, so it fails no run.
	Harmless bool
}

// Unchecked is something in the input that was not read, rendered or validated.
type Unchecked struct {
	Reason Reason
	At     Location
	// Message says what it is and why it was left. Without one, the reason's noun says it.
	Message string
}

// Of returns the entry for a whole file or directory.
func (r Reason) Of(file string) Unchecked { return Unchecked{Reason: r, At: Location{File: file}} }
