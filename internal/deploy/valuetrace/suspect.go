package valuetrace

import (
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"k8s.io/utils/lru"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/yamlread"
)

// Source is a file of values.
type Source struct {
	File string
	Data []byte
	// Values is the file as the tool loaded it. Trace swaps values in it, and puts them back.
	Values      map[string]any `json:"-"`
	Alterations []document.Alteration
	Unread      []document.UnreadValue
}

// Documents reads the file, and tells the rules what changed of each document.
func (s *Source) Documents(class document.Class) []document.Document {
	docs := s.read()

	for i, doc := range docs {
		doc.Notes.Alterations = slices.DeleteFunc(slices.Clone(s.Alterations), func(a document.Alteration) bool { return a.Document != i })
		docs[i] = doc.As(class)
	}

	return docs
}

// parsed holds the latest large sources by name and content, since each release of a chart has its defaults among them.
var parsed = lru.New(16)

func (s *Source) read() []document.Document {
	const large = 4 << 10

	if len(s.Data) < large {
		return document.Read(s.File, s.Data)
	}

	key := [2]string{s.File, string(s.Data)}

	docs, isKnown := parsed.Get(key)
	if !isKnown {
		docs = document.Read(s.File, s.Data)
		parsed.Add(key, docs)
	}

	return slices.Clone(docs.([]document.Document))
}

// suspect is a number or a boolean that Go prints otherwise than it was written.
type suspect struct {
	document.Alteration

	source *Source
	loaded any // the float64 or bool that templates get
	set    func(any)
	sites  []site
	// changes are the ways in which the output may differ once the value is kept as written.
	changes []change
	// failsPrintf says that a printf failed on this number, or on an equal one.
	failsPrintf bool
}

// change is a difference that a suspect with this spelling accounts for.
type change struct {
	from, to, spelling string
}

var (
	wholeNumber  = regexp.MustCompile(`^-?[1-9][0-9]*$`)
	failedPrintf = regexp.MustCompile(`%!(?:[A-Za-z]\(|\(EXTRA )float64=([^),]*)[),]`)
)

// failedPrintfs returns the marks of printf's failures, also under base64, by the number that it was given.
func failedPrintfs(outputs []Output) map[string][]string {
	marks := map[string][]string{}
	search := func(text string) {
		for _, match := range failedPrintf.FindAllStringSubmatch(text, -1) {
			// A width pads the number.
			number, err := strconv.ParseFloat(strings.TrimSpace(match[1]), 64)
			if printed := fmt.Sprint(number); err == nil && !slices.Contains(marks[printed], match[0]) {
				marks[printed] = append(marks[printed], match[0])
			}
		}
	}

	for _, output := range outputs {
		search(output.Text)

		for word := range strings.FieldsSeq(output.Text) {
			if len(word) > len("%!d(float64=0)") {
				if plain, ok := fromBase64(strings.Trim(word, `"',}`)); ok {
					search(plain)
				}
			}
		}
	}

	return marks
}

// findSuspects also takes the harmless numbers that a printf in the outputs failed on.
func findSuspects(sources []*Source, outputs []Output) []*suspect {
	marks := failedPrintfs(outputs)

	var suspects []*suspect

	for _, source := range sources {
		seen := map[string]bool{}

		// Of a file's documents, the last to give a value wins.
		for i, doc := range slices.Backward(source.read()) {
			for _, spelling := range doc.YAML.Spellings() {
				printed, key := asPrinted(spelling.Value), spelling.Path.Term().String()
				if !seen[key] && (isRespelled(spelling, printed) || marks[printed] != nil) {
					suspects = appendSuspect(suspects, source, i, spelling, marks[printed])
				}

				seen[key] = true
			}
		}
	}

	return suspects
}

// isRespelled lets True pass for true: nobody who writes it means text.
func isRespelled(spelling yamlread.Spelling, printed string) bool {
	if _, isBoolean := spelling.Value.(ast.Boolean); isBoolean {
		return !strings.EqualFold(spelling.Text, printed)
	}

	return spelling.Text != printed
}

func appendSuspect(suspects []*suspect, source *Source, index int, spelling yamlread.Spelling, marks []string) []*suspect {
	found := &suspect{Alteration: document.Alteration{Document: index, Path: slices.Clone(spelling.Path), Text: spelling.Text}, source: source}
	if found.loaded, found.set = Reach(source.Values, spelling.Path); found.set == nil {
		return suspects
	}

	if _, isText := found.loaded.(string); isText || fmt.Sprint(found.loaded) != asPrinted(spelling.Value) {
		return suspects
	}

	found.failsPrintf = marks != nil
	found.listChanges(marks)

	return append(suspects, found)
}

func (s *suspect) listChanges(marks []string) {
	add := func(from, to string) {
		if from != to {
			s.changes = append(s.changes, change{from: from, to: to, spelling: s.Text})
		}
	}

	printed := fmt.Sprint(s.loaded)
	add(printed, s.Text)

	for _, mark := range marks {
		add(mark, s.Text)
		add(mark, strings.Replace(mark, "float64="+printed, fmt.Sprintf("%T=%s", s.kept(), s.Text), 1))
	}

	float, _ := s.loaded.(float64)
	if !wholeNumber.MatchString(s.Text) || printed == s.Text {
		return
	}

	// What int makes of the printed text.
	add("0", s.Text)

	exact, shortest := strconv.FormatFloat(float, 'f', 0, 64), strconv.FormatFloat(float, 'f', -1, 64)
	asJSON, _ := json.Marshal(float)
	s.Lossy = exact != s.Text || shortest != s.Text

	if s.Lossy {
		for _, rounded := range []string{exact, shortest, string(asJSON)} {
			add(rounded, s.Text)
		}

		add(exact, "%!f(int64="+s.Text+")")
	}

	if math.Abs(float) >= math.MaxInt64 {
		// The conversion overflows in a way that depends on the processor.
		s.Lossy = true
		overflowed := strconv.FormatInt(int64(float), 10)
		add(overflowed, s.Text)
		add(overflowed, "0")
		add(string(asJSON), strconv.Quote(s.Text))
	}
}

// kept is the value as it was written: an int64 where that prints the same, else its text.
func (s *suspect) kept() any {
	if whole, err := strconv.ParseInt(s.Text, 10, 64); err == nil && strconv.FormatInt(whole, 10) == s.Text {
		return whole
	}

	return s.Text
}

func (s *suspect) quoted() any { return s.Text }

// needsText says that some landing would not read back as the value.
func (s *suspect) needsText() bool {
	return slices.ContainsFunc(s.Landings, func(landing document.Landing) bool {
		return s.Lossy || !landing.Place.IsUnquoted() || landing.Printed == "0"
	})
}

// isFalsy says that an if would take another branch for the value's text.
func (s *suspect) isFalsy() bool { return s.loaded == false || s.loaded == 0.0 }
