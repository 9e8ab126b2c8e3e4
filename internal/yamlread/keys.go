package yamlread

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"go.yaml.in/yaml/v3"
)

// errCollectionKey is what an unquoted {{ name }} comes to.
var errCollectionKey = errors.New("a map or a list cannot be a key; is this a template that was not rendered?")

// commonKeys are text however they are read. Their terms are made once, and shared with the rules.
var commonKeys = map[string]*ast.Term{}

func init() {
	for key := range strings.FieldsSeq(`
		annotations apiVersion args capacity command container containerPort containers count counters cpu data env
		health image imagePullPolicy key kind labels limits lists matchLabels memory metadata mountPath name namespace
		path port portPolicy ports protocol replicas requests resources scheduling selector spec strategy template type
		value valueFrom values volumeMounts volumes`) {
		ast.InternStringTerm(key)
		commonKeys[key] = ast.InternedTerm(key)
	}
}

func keyOf(node *yaml.Node) (string, *ast.Term, error) {
	if term := commonKeys[node.Value]; term != nil && node.Kind == yaml.ScalarNode && node.Style&yaml.TaggedStyle == 0 {
		return node.Value, term, nil
	}

	name, err := resolveKey(node)

	return name, ast.StringTerm(name), err
}

// resolveKey returns the JSON key that kubectl makes of a YAML key.
func resolveKey(node *yaml.Node) (string, error) {
	node = target(node)
	if node.Kind != yaml.ScalarNode {
		return "", errCollectionKey
	}

	resolved, err := resolve(node)
	if errors.Is(err, errNotFinite) {
		return strings.ToLower(strings.TrimPrefix(node.Value, "+")), nil
	}

	if err != nil {
		return "", fmt.Errorf("the key %s %w", node.Value, err)
	}

	switch value := resolved.value.(type) {
	case ast.String:
		return string(value), nil
	case ast.Boolean:
		return value.String(), nil
	case ast.Number:
		if resolved.isFloat {
			return floatKeys.Replace(strconv.FormatFloat(resolved.float, 'g', -1, 32)), nil
		}

		if fitsInt64(string(value)) {
			return string(value), nil
		}
	}

	return "", fmt.Errorf("the key %q cannot be sent as JSON unless it is quoted", node.Value)
}

var floatKeys = strings.NewReplacer("+Inf", ".inf", "-Inf", "-.inf")

func isMergeKey(node *yaml.Node) bool {
	return node.Kind == yaml.ScalarNode && node.Value == "<<" && (node.Style == 0 || node.Tag == "!!merge" && node.Style&yaml.TaggedStyle != 0)
}
