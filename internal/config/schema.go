package config

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
)

// schema is a JSON schema. A node that has one is not read: each of its methods adds the form that it would accept.
type schema struct {
	Schema     string             `json:"$schema,omitempty"`
	Title      string             `json:"title,omitempty"`
	AnyOf      []*schema          `json:"anyOf,omitempty"`
	Type       []string           `json:"type,omitempty"`
	Enum       []json.RawMessage  `json:"enum,omitempty"`
	Minimum    *int64             `json:"minimum,omitempty"`
	Maximum    *int64             `json:"maximum,omitempty"`
	Items      *schema            `json:"items,omitempty"`
	Properties map[string]*schema `json:"properties,omitempty"`
	Names      *schema            `json:"propertyNames,omitempty"`
	Others     *schema            `json:"additionalProperties,omitempty"`
	Not        *schema            `json:"not,omitempty"`
}

// Schema returns the JSON schema of the file. It comes from the code that reads the file, so the two cannot differ.
func Schema() ([]byte, error) {
	root := &schema{Schema: "http://json-schema.org/draft-07/schema#", Title: FileName}

	config := &Config{levels: map[string]string{}, settings: ast.NewObject()}
	if err := config.read(node{value: ast.NullValue, errors: new([]error), schema: root}); err != nil {
		return nil, err
	}

	return json.MarshalIndent(root, "", "  ")
}

// accepts adds a form to the node's schema, if it has one.
func (n node) accepts(form schema) {
	if n.schema != nil {
		n.schema.AnyOf = append(n.schema.AnyOf, &form)
	}
}

// describe returns the schema of what a reader accepts.
func (n node) describe(read func(node)) *schema {
	n.schema = &schema{}
	if read(n); len(n.schema.AnyOf) == 1 {
		return n.schema.AnyOf[0]
	}

	return n.schema
}

func (n node) describeFields(readers map[string]func(node)) {
	form := schema{Type: []string{"object", "null"}, Properties: map[string]*schema{}, Others: &schema{Not: &schema{}}}
	for _, key := range slices.Sorted(maps.Keys(readers)) {
		form.Properties[key] = n.describe(readers[key])
	}

	n.accepts(form)
}

// suggest offers keys for the map that entries has just described. Any other key stays valid.
func (n node) suggest(keys []string) {
	if n.schema != nil {
		n.schema.AnyOf[0].Names = &schema{AnyOf: []*schema{{Enum: enumOf(keys)}, {Type: []string{"string"}}}}
	}
}

func enumOf(words []string) (values []json.RawMessage) {
	for _, word := range words {
		if values = append(values, json.RawMessage(ast.String(word).String())); word == off {
			values = append(values, json.RawMessage("false"))
		}
	}

	return values
}
