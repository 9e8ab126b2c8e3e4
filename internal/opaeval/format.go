package opaeval

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/tw"
	"github.com/open-policy-agent/opa/v1/rego"
)

// JSON is the default format, and the only one that holds errors too.
const JSON = "json"

// Formats are those of opa eval, whose own writers are internal to it.
var Formats = []string{JSON, "values", "bindings", "pretty", "raw"}

// Write writes the answers in one of Formats. For a single document the bytes are those of opa eval.
func Write(out io.Writer, format string, answers []Answer) error {
	if format == JSON {
		return writeResults(out, answers)
	}

	buffer := bufio.NewWriter(out)

	for _, answer := range answers {
		if err := writeAnswer(buffer, format, answer.Results); err != nil {
			return err
		}
	}

	return buffer.Flush()
}

// writeResults gathers all results in one list. If there are several documents, each result names its own.
func writeResults(out io.Writer, answers []Answer) error {
	type result struct {
		rego.Result

		Document Place `json:"document,omitzero"`
	}

	var all struct {
		Result []result `json:"result,omitempty"`
	}

	for _, answer := range answers {
		if len(answers) == 1 {
			answer.Document = Place{}
		}

		for _, each := range answer.Results {
			all.Result = append(all.Result, result{Result: each, Document: answer.Document})
		}
	}

	return writeIndented(out, all)
}

func writeAnswer(out io.Writer, format string, results rego.ResultSet) error {
	if format == "pretty" {
		return writePretty(out, results)
	}

	for _, result := range results {
		values := make([]any, len(result.Expressions))
		for i, expression := range result.Expressions {
			values[i] = expression.Value
		}

		var err error

		switch format {
		case "values":
			err = writeIndented(out, values)
		case "bindings":
			err = writeIndented(out, result.Bindings)
		default:
			err = writeRaw(out, values)
		}

		if err != nil {
			return err
		}
	}

	return nil
}

func writeRaw(out io.Writer, values []any) error {
	words, err := compact(values)
	if err != nil {
		return err
	}

	for i, value := range values {
		if text, ok := value.(string); ok {
			words[i] = text
		}
	}

	_, err = fmt.Fprintln(out, strings.Join(words, " "))

	return err
}

// writePretty writes a lone value as it is, and anything else as a table.
func writePretty(out io.Writer, results rego.ResultSet) error {
	if len(results) == 0 {
		_, err := fmt.Fprintln(out, "undefined")

		return err
	}

	first := results[0]
	if len(results) == 1 && len(first.Bindings) == 0 && (len(first.Expressions) == 1 || !slices.ContainsFunc(first.Expressions, hasValue)) {
		return writeIndented(out, first.Expressions[0].Value)
	}

	return writeTable(out, results)
}

// hasValue tells an expression that gives something from one that only holds.
func hasValue(expression *rego.ExpressionValue) bool {
	_, isBoolean := expression.Value.(bool)

	return !isBoolean
}

// writeTable has a column for each variable, and then for each expression with a value.
func writeTable(out io.Writer, results rego.ResultSet) error {
	var (
		header      []string
		expressions []int
		variables   = slices.Sorted(maps.Keys(results[0].Bindings))
	)

	for i, expression := range results[0].Expressions {
		if hasValue(expression) || len(variables) == 0 {
			header, expressions = append(header, expression.Text), append(expressions, i)
		}
	}

	table := tablewriter.NewTable(out, tablewriter.WithHeaderAutoFormat(tw.Off), tablewriter.WithTrimLine(tw.Off))
	table.Header(slices.Concat(variables, header))

	for _, result := range results {
		var values []any
		for _, name := range variables {
			values = append(values, result.Bindings[name])
		}

		for _, i := range expressions {
			values = append(values, result.Expressions[i].Value)
		}

		cells, err := compact(values)
		if err == nil {
			err = table.Append(cells)
		}

		if err != nil {
			return err
		}
	}

	return table.Render()
}

func compact(values []any) ([]string, error) {
	texts := make([]string, len(values))

	for i, value := range values {
		text, err := json.Marshal(value)
		if err != nil {
			return nil, err
		}

		texts[i] = string(text)
	}

	return texts, nil
}

func writeIndented(out io.Writer, value any) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")

	return encoder.Encode(value)
}
