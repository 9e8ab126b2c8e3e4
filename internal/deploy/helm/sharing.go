package helm

import (
	"fmt"
	"slices"
	"sync"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// Sharing knows which charts get which values, since a file, a patch or an ApplicationSet may serve several, and each
// reads only its part. It is complete once the releases are rendered, which is before any finding is located.
type Sharing struct {
	mutex  sync.Mutex
	layers []givenLayer
	// skipped holds, by file, the charts of the releases that take values from it and are not rendered.
	skipped map[string][]string
}

// givenLayer is a layer of one release, with the keys that its chart does not read.
type givenLayer struct {
	Layer

	chart  string
	unread []document.UnreadValue
	docs   func() []document.Document
}

// Skip records a reader that may use anything in a file, such as a release that this run leaves out.
func (s *Sharing) Skip(chart, file string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()

	if s.skipped == nil {
		s.skipped = map[string][]string{}
	}

	if !slices.Contains(s.skipped[file], chart) {
		s.skipped[file] = append(s.skipped[file], chart)
	}
}

func (s *Sharing) add(chart Request, layer Layer, unread []document.UnreadValue) {
	s.mutex.Lock()
	defer s.mutex.Unlock()

	s.layers = append(s.layers, givenLayer{Layer: layer, chart: chart.Path, unread: unread, docs: sync.OnceValue(func() []document.Document {
		source, err := layer.load(chart.Tree)
		if err != nil {
			return nil
		}

		docs := document.Read(source.File, source.Data)
		for i := range docs {
			docs[i].Origin = layer.origin(chart, "")
		}

		return docs
	})})
}

// isForAnother reports whether the key at a place is also given to another chart, which reads some of it or has better advice.
func (s *Sharing) isForAnother(chart string, note document.UnreadValue, at finding.Location) bool {
	s.mutex.Lock()
	layers, skipped := s.layers, s.skipped[at.File]
	s.mutex.Unlock()

	advice := func(note document.UnreadValue) string {
		return fmt.Sprint(note.Meant != "", len(note.Homes), note.Homes, note.Meant, note.MayBeSecret)
	}
	agrees := func(other document.UnreadValue) bool {
		return note.Path.HasPrefix(other.Path) && (len(other.Path) < len(note.Path) || advice(other) <= advice(note))
	}
	hasKey := func(doc document.Document) bool {
		if note.Path.In(doc.Value) == nil {
			return false
		}

		// Only the values of the command line have no line.
		place := doc.Origin.Locate(doc, note.Path, document.KeyPart)[0]

		return finding.CompareLocations(place, at) == 0 || place.Line == 0 && at.Line == 0
	}

	return slices.ContainsFunc(skipped, func(other string) bool { return other != chart }) || slices.ContainsFunc(layers, func(other givenLayer) bool {
		return other.chart != chart && (other.File() == "" || other.File() == at.File) &&
			!slices.ContainsFunc(other.unread, agrees) && slices.ContainsFunc(other.docs(), hasKey)
	})
}

// share records the layers of a release.
func (s *Sharing) share(c *Chart) {
	for i, layer := range c.task.Release.Values {
		var unread []document.UnreadValue
		if c.Sources != nil {
			unread = c.Sources[len(c.Sources)-len(c.task.Release.Values)+i].Unread
		}

		s.add(c.task.Request, layer, unread)
	}
}
