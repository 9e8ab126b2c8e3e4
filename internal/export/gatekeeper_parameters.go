package export

import (
	"slices"

	"github.com/fleetvet/fleetvet/internal/catalog"
)

// parameterSchema is the part of OpenAPI that the templates need.
type parameterSchema struct {
	Type        string                     `json:"type"`
	Description string                     `json:"description,omitempty"`
	Properties  map[string]parameterSchema `json:"properties,omitempty"`
	Entries     *parameterSchema           `json:"additionalProperties,omitempty"`
	Items       *parameterSchema           `json:"items,omitempty"`
	MinItems    int                        `json:"minItems,omitempty"`
	Enum        []string                   `json:"enum,omitempty"`
	Pattern     string                     `json:"pattern,omitempty"`
}

// parameters returns the schema of a Constraint's parameters. For the house rules they mirror the configuration's house section.
func (k constraintKind) parameters(rules []catalog.Rule) parameterSchema {
	// The enum makes a mistyped id an error, where it would switch a rule off in silence.
	var names, assuming []string
	for _, rule := range rules {
		if names = append(names, rule.ID, rule.Family()); rule.Assumes != nil {
			assuming = append(assuming, rule.ID)
		}
	}

	slices.Sort(names)

	properties := map[string]parameterSchema{}
	if k.isHouse() {
		properties = houseParameters()
	}

	properties["rules"] = parameterSchema{
		Type:        "array",
		Description: "The rules to enforce, by id or family. Left out, it means all of the template's.",
		Items:       &parameterSchema{Type: "string", Enum: slices.Compact(names)},
	}
	properties["assumed"] = parameterSchema{
		Type:        "array",
		Description: "The rules, by id, whose findings to report where they rest on an assumed version or feature gate.",
		Items:       &parameterSchema{Type: "string", Enum: assuming},
	}

	return parameterSchema{Type: "object", Properties: properties}
}

func houseParameters() map[string]parameterSchema {
	text := &parameterSchema{Type: "string"}
	bounds := func(description string, bound parameterSchema) parameterSchema {
		return parameterSchema{Type: "object", Description: description, Properties: map[string]parameterSchema{"min": bound, "max": bound}}
	}

	return map[string]parameterSchema{
		"requiredLabels": {
			Type: "object", Entries: text,
			Description: `Label keys, each with a regular expression for its whole value, or "" for any.`,
		},
		"replicas": bounds("Bounds on replicas.", parameterSchema{Type: "integer"}),
		"counterCapacity": bounds("Bounds on a counter's capacity, as strings, since Gatekeeper rounds large numbers.",
			parameterSchema{Type: "string", Pattern: "^[0-9]{1,19}$"}),
		"allowedRegistries": {
			Type: "array", Items: text, MinItems: 1,
			Description: "The registries, or folders in them, that images may come from.",
		},
		"requiredRequests": {
			Type: "array", Items: text, MinItems: 1,
			Description: "The resources that every container must request.",
		},
	}
}
