package finding

// Unchecked is something in the input that was not read, rendered or validated.
type Unchecked struct {
	Reason Reason
	At     Location
	// Object is zero unless it is one object, or is declared by one.
	Object Ref
	// Message says what it is and why it was left. Without one, the reason's noun says it.
	Message string
	// IsFetchable says that --fetch would have it checked.
	IsFetchable bool
	// IsOld says that the base had the same gap.
	IsOld bool
	// Disposition is Waived or Existing for a gap that fails no run.
	Disposition Disposition
}

// Fails reports whether it fails a run under --fail-on-unchecked.
func (u Unchecked) Fails() bool { return !u.Reason.Harmless && u.Disposition == Reported }
