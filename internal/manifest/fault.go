package manifest

import "github.com/open-policy-agent/opa/v1/ast"

// Fault is a part of a document that could not be read, or that was lost in the reading.
type Fault struct {
	Path   Path
	Reason string
}

// Faults serves readers that have no rules to report these: the configuration, and eval's input.
func (d *Document) Faults() []Fault {
	var faults []Fault

	for _, name := range []string{noteFaults, noteDuplicates} {
		if d.notes[name] == nil {
			continue
		}

		notes, _ := d.notes[name].Value.(*ast.Array)
		notes.Foreach(func(note *ast.Term) {
			fault := Fault{Reason: "the key is given twice"}
			fault.Path, _ = PathOf(note.Get(ast.InternedTerm("path")))

			if msg := note.Get(ast.InternedTerm("msg")); msg != nil {
				reason, _ := msg.Value.(ast.String)
				fault.Reason = string(reason)
			}

			faults = append(faults, fault)
		})
	}

	return faults
}

// FirstUnreadable says where and why one of the documents could not be read at all, or returns nil.
func FirstUnreadable(docs []*Document) *SyntaxError {
	for _, doc := range docs {
		if doc.Role == RoleUnreadable {
			return &SyntaxError{Line: doc.Line(), Reason: doc.Faults()[0].Reason}
		}
	}

	return nil
}
