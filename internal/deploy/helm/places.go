package helm

import (
	"slices"
	"strconv"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/finding"
)

// layerOrigin is that of a layer that is no file.
type layerOrigin struct {
	Layer

	chart Request
	scope string
}

func (l Layer) origin(chart Request, scope string) document.Origin {
	if l.Kind == fileLayer {
		return document.Written{In: scope}
	}

	return layerOrigin{Layer: l, chart: chart, scope: scope}
}

func (o layerOrigin) Scope() string { return o.scope }

// Locate puts the values of the command line at the chart.
func (o layerOrigin) Locate(doc document.Document, path fieldpath.Path, part document.Part) []finding.Location {
	switch {
	case o.holder != nil:
		return o.holder.Origin.Locate(*o.holder, o.fieldOf(path), part)
	case o.At.File == "":
		return []finding.Location{{File: o.chart.ownFile()}}
	case o.Kind == inlineLayer:
		return []finding.Location{deploy.InString(o.chart.Tree, o.place(), document.Written{}.Locate(doc, path, part)[0])}
	default:
		return []finding.Location{o.place()}
	}
}

// Revise implements document.Reviser. A finding in inline values names the object that holds them, and its field there.
func (o layerOrigin) Revise(_ document.Document, found finding.Finding, _ document.Part) finding.Finding {
	if holder := o.holder; holder != nil && holder.Class == document.Object {
		found.Object, found.Path = holder.Ref(), o.fieldOf(found.Path)
	}

	return found
}

// fieldOf returns the path of one of the layer's values in the document that holds the layer.
func (l Layer) fieldOf(path fieldpath.Path) fieldpath.Path {
	if l.Field != nil && l.holder == nil {
		return l.Field
	}

	return slices.Concat(l.Field, path)
}

// maySet reports whether an unknown layer can set a value. A subchart's own values lack the subchart's name.
func (l Layer) maySet(path fieldpath.Path) bool {
	key, value := "."+l.Text+".", "."+path.String()+"."

	return l.Text == "" || strings.HasPrefix(value, key) || strings.HasPrefix(value, key[:len(key)-1]+"[") || strings.Contains(key, value)
}

// pathIn reads the steps of a JSON pointer as keys or indexes, and reports whether there is a value at its end.
func pathIn(value ast.Value, pointer fieldpath.Path) (fieldpath.Path, bool) {
	var path fieldpath.Path

	for i, step := range pointer {
		key, _ := pointer.KeyAt(i)
		if index, err := strconv.Atoi(key); err == nil {
			if _, isList := value.(*ast.Array); isList {
				step = ast.InternedTerm(index)
			}
		}

		below, err := value.Find(ast.Ref{step})
		if err != nil {
			return nil, false
		}

		value, path = below, append(path, step)
	}

	return path, true
}
