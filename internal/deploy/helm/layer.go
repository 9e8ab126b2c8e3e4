package helm

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/strvals"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/fleetvet/fleetvet/internal/deploy/valuetrace"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/secret"
	"github.com/fleetvet/fleetvet/internal/terms"
	"github.com/fleetvet/fleetvet/internal/yamlread"
)

// LayerKind says how a layer gives its values.
type LayerKind string

// The kinds of assignment, by the names of Helm's flags.
const (
	Set        LayerKind = "--set"
	SetString  LayerKind = "--set-string"
	SetJSON    LayerKind = "--set-json"
	SetFile    LayerKind = "--set-file"
	SetLiteral LayerKind = "--set-literal"
)

const (
	fileLayer    LayerKind = "--values"
	inlineLayer  LayerKind = "inline"
	unknownLayer LayerKind = "unknown"
)

// Layer is one source of a release's values. Make it with File, Inline, Assign or Unknown.
type Layer struct {
	Kind LayerKind
	// Text is a file's name, inline YAML, assignments, or the key of an unknown value.
	Text string
	// At is where the layer is written or named. It is zero for the command line.
	At finding.Location
	// Field, if set, is the layer's path in the document that holds it. A refused value is reported there.
	Field fieldpath.Path
	// Data is the file's content, once it is read.
	Data []byte
	// NullsUnset says that a null only removes what earlier layers have set, and so leaves the chart's default, as in kustomize's merge.
	NullsUnset bool

	// holder is the document in which an inline map is written.
	holder *document.Document
	// locate, if set, finds a more exact place than At. That may replay a build or trace a chart, so it waits for a finding.
	locate func() finding.Location
	// gap is how unknown values are counted.
	gap finding.Unchecked
}

// File returns the layer for a file of values, which is named at a place.
func File(name string, at finding.Location) Layer {
	return Layer{Kind: fileLayer, Text: filepath.Clean(name), At: at}
}

// Assign returns the layer for assignments such as "a.b=1,c=2". The files of SetFile are named as in the input's tree.
func Assign(kind LayerKind, assignments string, at finding.Location) Layer {
	return Layer{Kind: kind, Text: assignments, At: at}
}

// NamedAt returns the layer with the path in a document at which it is written or named.
func (l Layer) NamedAt(doc document.Document, path fieldpath.Path) Layer {
	l.At, l.locate = doc.Place(), func() finding.Location { return doc.Locate(path) }

	return l
}

func (l Layer) place() finding.Location {
	if l.locate == nil {
		return l.At
	}

	return l.locate()
}

// Unknown returns the layer for values that the input does not hold, such as a Secret's.
// Key is the dotted path of the one value that it sets, or "" if it may set any.
func Unknown(key string, gap finding.Unchecked) Layer {
	return Layer{Kind: unknownLayer, Text: key, At: gap.At, gap: gap}
}

// Inline returns the layer for the values at a path of a document: a map, or a string that holds YAML.
func Inline(doc document.Document, path fieldpath.Path) Layer {
	value := path.In(doc.Value)
	layer := Layer{Kind: inlineLayer, Field: path, Text: terms.Text(value)}

	if _, isText := value.Value.(ast.String); !isText {
		layer.Text, layer.holder = string(terms.JSON(value.Value)), &doc
	}

	return layer.NamedAt(doc, path)
}

// Merge returns what layers put on top of a chart's own values, as JSON, and false if some are unknown or cannot be read.
func Merge(fsys fs.FS, layers []Layer) (merged []json.RawMessage, isComplete bool) {
	values := map[string]any{}
	isComplete = true

	for _, layer := range layers {
		own, err := layer.load(fsys)
		if err == nil {
			values, err = layer.apply(fsys, values, own.Values)
		}

		isComplete = isComplete && err == nil && layer.Kind != unknownLayer
	}

	encoded, err := json.Marshal(values)

	return []json.RawMessage{encoded}, isComplete && err == nil
}

// File returns the name of a file of values, and "" for any other layer.
func (l Layer) File() string {
	if l.Kind != fileLayer {
		return ""
	}

	return l.Text
}

// isJSONObject recognises the second form of --set-json, which is merged as a file is.
func (l Layer) isJSONObject() bool {
	return l.Kind == SetJSON && strings.HasPrefix(strings.TrimSpace(l.Text), "{")
}

// read reads a file of values only once, since it may be a pipe.
func (l *Layer) read(fsys fs.FS) (err error) {
	if l.Kind == fileLayer && l.Data == nil {
		l.Data, err = files.Read(fsys, l.Text, files.MaxSize)
	}

	return err
}

// load returns the layer's own values, as Helm reads them.
func (l Layer) load(fsys fs.FS) (*valuetrace.Source, error) {
	source := &valuetrace.Source{File: l.At.File, Values: map[string]any{}}

	var err error

	switch {
	case l.Kind == unknownLayer:
		return source, nil
	case l.Kind == inlineLayer:
		source.Data = []byte(l.Text)
	case l.Kind == fileLayer:
		err = l.read(fsys)
		source.File, source.Data = l.Text, l.Data
	case l.isJSONObject():
		source.Data = []byte(l.Text)
		if err := json.Unmarshal(source.Data, &source.Values); err != nil {
			return nil, l.refused(err)
		}

		return source, nil
	default:
		if err = l.assign(fsys, source.Values); err == nil {
			source.Data, err = json.Marshal(source.Values)
		}

		return source, err
	}

	if err != nil {
		return nil, err
	}

	name := "values"
	if l.Kind == fileLayer {
		name = l.Text
	}

	// This reader's limits come first, since Helm's has fewer.
	if broken := yamlread.FirstError(name, source.Data); broken != nil {
		return nil, fmt.Errorf("%s:%d: %s", name, broken.Line, broken.Reason)
	}

	if source.Values, err = loader.LoadValues(bytes.NewReader(source.Data)); err != nil {
		return nil, fmt.Errorf("%s: %s", name, secret.WithoutValues(err.Error()))
	}

	return source, nil
}

// apply returns the values of the earlier layers with this one's on top. Own is what load gave, perhaps changed by a trace.
func (l Layer) apply(fsys fs.FS, earlier, own map[string]any) (map[string]any, error) {
	if l.Kind == fileLayer || l.Kind == inlineLayer || l.Kind == unknownLayer || l.isJSONObject() {
		merged := loader.MergeMaps(earlier, runtime.DeepCopyJSON(own))
		if l.NullsUnset {
			unset(merged, own)
		}

		return merged, nil
	}

	// An assignment can reach into an earlier list, which a merge would replace.
	if err := l.assign(fsys, earlier); err != nil {
		return nil, err
	}

	overwrite(earlier, own)

	return earlier, nil
}

// unset removes the keys that are null in a layer.
func unset(values, layer map[string]any) {
	for key, value := range layer {
		if table, isMap := value.(map[string]any); isMap {
			inner, _ := values[key].(map[string]any)
			unset(inner, table)
		} else if value == nil {
			delete(values, key)
		}
	}
}

func (l Layer) assign(fsys fs.FS, values map[string]any) error {
	var err error

	switch l.Kind {
	case SetString:
		err = strvals.ParseIntoString(l.Text, values)
	case SetJSON:
		err = strvals.ParseJSON(l.Text, values)
	case SetLiteral:
		err = strvals.ParseLiteralInto(l.Text, values)
	case SetFile:
		err = strvals.ParseIntoFile(l.Text, values, func(name []rune) (any, error) {
			data, err := files.ReadRegular(fsys, string(name))

			return string(data), err
		})
	default:
		err = strvals.ParseInto(l.Text, values)
	}

	if err != nil {
		return l.refused(err)
	}

	return nil
}

// refused words Helm's error on an assignment without the values, which may be meant for a Secret.
func (l Layer) refused(err error) error {
	return fmt.Errorf("%s %s: %s", l.Kind, assignedKey.FindString(l.Text), secret.WithoutValues(err.Error()))
}

var assignedKey = regexp.MustCompile(`^[\w.\[\]\\/-]+=`)

// overwrite copies the scalars of from into a value of the same shape, and returns that value.
func overwrite(into, from any) any {
	switch from := from.(type) {
	case nil:
	case map[string]any:
		table, _ := into.(map[string]any)
		for key, item := range table {
			table[key] = overwrite(item, from[key])
		}
	case []any:
		list, _ := into.([]any)
		for i := range min(len(list), len(from)) {
			list[i] = overwrite(list[i], from[i])
		}
	default:
		return from
	}

	return into
}
