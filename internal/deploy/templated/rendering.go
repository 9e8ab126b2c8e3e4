package templated

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/deploy/valuetrace"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// Rendering is one render of a chart or a package, and the means to trace its output back when there is a finding.
type Rendering struct {
	*valuetrace.Result

	// Tree holds the templates, and Root is the file that stands for them all.
	Tree files.Tree
	Root string
	// Scope names the release, and DeclaredAt, if set, finds where it is declared.
	Scope      string
	DeclaredAt func() finding.Location
	// Complete does to each object what the tool does before it sends it, and tells the rules which tool that is.
	Complete func(document.Document) document.Document

	// Ask renders again in the sandbox. Limit is its processor time for one render.
	Ask   func(valuetrace.Question) (valuetrace.Answer, error)
	Limit time.Duration

	// OriginOf, if set, returns the origin of a source's documents.
	OriginOf func(source int) document.Origin
	// Name, if set, says what templates call a value of a source, or "" if they do not see it.
	Name func(document.Document, fieldpath.Path) string
	// MayEdit, if set, reports whether --fix may change a source.
	MayEdit func(source int) bool
	// Unknown is set if the release has values that the input does not hold. IsUnknown reports whether they can replace a value.
	Unknown   *finding.Unchecked
	IsUnknown func(source int, path fieldpath.Path) bool
	// IsBlank is set if these are a chart's bare defaults. It reports whether one asks for a value.
	IsBlank func(ast.Value) bool
	// MadeUpName is the name of the release, if nothing says what the real one is.
	MadeUpName string

	// secrets holds, by file, the values that may be meant for a Secret.
	secrets map[string][]string

	// mutex guards the rest, and the documents of the values.
	mutex    sync.Mutex
	spent    time.Duration
	values   []value
	byOutput map[string][]valuetrace.Mark
	byProbe  map[string]valuetrace.Effect
	upgraded map[string]string
}

// SourceDocuments reads one of the sources.
func (r *Rendering) SourceDocuments(index int, class document.Class) []document.Document {
	docs := r.Sources[index].Documents(class)

	for i := range docs {
		if r.OriginOf != nil {
			docs[i].Origin = r.OriginOf(index)
		}
	}

	return docs
}

// declared adds the release's own place to those of a finding.
func (r *Rendering) declared(places []finding.Location) []finding.Location {
	if r.DeclaredAt == nil {
		return places
	}

	at := r.DeclaredAt()
	if at.File == "" || places[0].File == at.File && places[0].Line == at.Line {
		return places
	}

	at.Note = "where the release is declared"

	return append(places, at)
}

// ask gives an empty answer once the time for tracing is spent. A finding then has a less exact place.
func (r *Rendering) ask(question valuetrace.Question) valuetrace.Answer {
	budget := valuetrace.TracingLaps * r.Limit
	if r.spent > budget {
		return valuetrace.Answer{}
	}

	answer, err := r.Ask(question)
	if r.spent += answer.Spent; err != nil {
		r.spent += budget / 2
	}

	return answer
}

func (r *Rendering) marks() map[string][]valuetrace.Mark {
	if r.byOutput == nil {
		if r.byOutput = r.ask(valuetrace.Question{Marks: true}).Marks; r.byOutput == nil {
			r.byOutput = map[string][]valuetrace.Mark{}
		}
	}

	return r.byOutput
}

// effects remembers each probe's effect on all the outputs, so that a value that shows in many is probed once.
func (r *Rendering) effects(probes []valuetrace.Probe) []valuetrace.Effect {
	key := func(probe valuetrace.Probe) string { return fmt.Sprint(probe.Source, probe.Path.Term(), probe.Text) }

	open := slices.DeleteFunc(slices.Clone(probes), func(probe valuetrace.Probe) bool {
		_, isKnown := r.byProbe[key(probe)]

		return isKnown
	})

	if r.byProbe == nil {
		r.byProbe = map[string]valuetrace.Effect{}
	}

	if len(open) > 0 {
		for i, effect := range r.ask(valuetrace.Question{Probes: open}).Effects {
			r.byProbe[key(open[i])] = effect
		}
	}

	effects := make([]valuetrace.Effect, len(probes))
	for i, probe := range probes {
		effects[i] = r.byProbe[key(probe)]
	}

	return effects
}
