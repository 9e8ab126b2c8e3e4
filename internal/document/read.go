package document

import (
	"io/fs"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/terms"
	"github.com/fleetvet/fleetvet/internal/yamlread"
)

// Read returns a file's documents, with each List replaced by its items.
// What cannot be read comes back as a document too, of the class Unreadable.
func Read(file string, data []byte) []Document {
	var docs []Document
	for _, parsed := range yamlread.Read(file, data) {
		docs = append(docs, New(file, parsed))
	}

	return docs
}

// Peek reads a file to see what it is. One that cannot be opened has no documents.
func Peek(fsys fs.FS, file string) []Document {
	data, err := files.ReadRegular(fsys, file)
	if err != nil {
		return nil
	}

	return Read(file, data)
}

// New returns a document as it is written in a file, with the class that its content gives it.
func New(file string, parsed *yamlread.Document) Document {
	doc := Document{File: file, Value: parsed.Value, Notes: Notes{Notes: parsed.Notes}, Origin: Written{}, YAML: parsed}
	doc.Class = doc.classify()
	doc.Notes.Listed = doc.Class == Untyped && parsed.ListVersion() != ""

	return doc
}

// NewUnreadable returns a document that stands for input which could not be read. Line 0 blames the file as a whole.
func NewUnreadable(file string, line int, reason string) Document {
	return New(file, yamlread.Unreadable(line, reason))
}

func (d Document) classify() Class {
	has := func(key string) bool { return terms.At(ast.NewTerm(d.Value), key) != nil }
	version, kind := d.Text("apiVersion"), d.Text("kind")

	switch {
	case d.YAML.IsUnreadable:
		return Unreadable
	case d.IsFromSOPS() && (kind == "" || IsCiphertext(kind) || IsCiphertext(version)):
		return Encrypted
	case d.YAML.IsEmptyList:
		return Other
	case version != "" && kind != "":
		return Object
	case version+kind != "" && (has("metadata") || has("spec") || has("items")), d.YAML.ListVersion() == "v1":
		return Untyped
	default:
		return Other
	}
}

// IsFromSOPS recognises the output of SOPS, which keeps the keys and encrypts some or all values.
func (d Document) IsFromSOPS() bool { return d.Text("sops", "mac") != "" }

// IsCiphertext reports whether SOPS has encrypted this string.
func IsCiphertext(text string) bool { return strings.HasPrefix(text, "ENC[") }
