package builtins

import (
	"fmt"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/types"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/api/validation"
)

var (
	problemList = types.NewArray(nil, record(map[string]types.Type{"key": types.S, "msg": types.S}))
	anyObject   = types.NewObject(nil, types.NewDynamicProperty(types.A, types.A))
)

var metadataBuiltins = []builtin{
	{
		name: "k8s.validate_labels",
		description: "Returns what Kubernetes refuses in a map of labels, sorted by key; empty when they are valid. " +
			"A null value counts as empty.",
		signature: types.NewFunction(types.Args(types.Named("labels", anyObject)), problemList),
		call:      validateLabels,
	},
	{
		name: "k8s.validate_annotations",
		description: "Returns what Kubernetes refuses in a map of annotations, sorted by key; empty when they are valid. " +
			"Values are free, but keys and values may total 256 KiB at most: that problem comes last, with the key \"\".",
		signature: types.NewFunction(types.Args(types.Named("annotations", anyObject)), problemList),
		call:      validateAnnotations,
	},
}

func validateLabels(args []*ast.Term) (*ast.Term, error) {
	problems, err := eachEntry(args[0], "label", func(key, value string) (reasons []string) {
		if len(content.IsLabelKey(key)) > 0 {
			reasons = append(reasons, "label key "+quote(key)+" "+whyNotKey(key))
		}

		if len(content.IsLabelValue(value)) > 0 {
			reasons = append(reasons, "label value "+quote(value)+" "+whyNotName(value))
		}

		return reasons
	})
	if err != nil {
		return nil, err
	}

	return ast.ArrayTerm(problems...), nil
}

func validateAnnotations(args []*ast.Term) (*ast.Term, error) {
	size := 0

	problems, err := eachEntry(args[0], "annotation", func(key, value string) []string {
		size += len(key) + len(value)

		if lower := strings.ToLower(key); len(content.IsLabelKey(lower)) > 0 {
			return []string{"annotation key " + quote(key) + " " + whyNotKey(lower)}
		}

		return nil
	})
	if err != nil {
		return nil, err
	}

	if size > validation.TotalAnnotationSizeLimitB {
		problems = append(problems, problem("",
			fmt.Sprintf("annotations total %d bytes; the limit is %d", size, validation.TotalAnnotationSizeLimitB)))
	}

	return ast.ArrayTerm(problems...), nil
}

// eachEntry collects the reasons that check gives against the entries of a string map.
func eachEntry(arg *ast.Term, noun string, check func(key, value string) []string) ([]*ast.Term, error) {
	object, ok := arg.Value.(ast.Object)
	if !ok {
		return nil, fmt.Errorf("want an object, got %s", ast.ValueName(arg.Value))
	}

	var problems []*ast.Term

	err := object.Iter(func(keyTerm, valueTerm *ast.Term) error {
		key, err := stringArg(keyTerm)
		if err != nil {
			return fmt.Errorf("%s key: %w", noun, err)
		}

		value, isText := valueTerm.Value.(ast.String)
		for _, reason := range check(key, string(value)) {
			problems = append(problems, problem(key, reason))
		}

		if _, isNull := valueTerm.Value.(ast.Null); !isText && !isNull {
			problems = append(problems, problem(key,
				fmt.Sprintf("%s %s must have a string value; its type is %s", noun, quote(key), ast.ValueName(valueTerm.Value))))
		}

		return nil
	})

	return problems, err
}

func problem(key, msg string) *ast.Term {
	return ast.ObjectTerm(ast.InternedItem("key", key), ast.InternedItem("msg", msg))
}

// whyNotKey words apimachinery's verdict, whose own reasons quote a regular expression.
func whyNotKey(key string) string {
	prefix, name, hasPrefix := strings.Cut(key, "/")

	switch {
	case !hasPrefix:
		return whyNotName(key)
	case strings.Contains(name, "/"):
		return `has more than one "/"`
	case len(prefix) > content.DNS1123SubdomainMaxLength:
		return fmt.Sprintf("has a prefix of %d characters; the limit is %d", len([]rune(prefix)), content.DNS1123SubdomainMaxLength)
	case len(content.IsDNS1123Subdomain(prefix)) > 0:
		return `has a prefix that is not a lower-case DNS name such as "example.com"`
	default:
		return `has a name after the "/" that ` + whyNotName(name)
	}
}

func whyNotName(name string) string {
	const legal = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."

	switch rest := strings.TrimLeft(name, legal); {
	case name == "":
		return "is empty"
	case rest != "":
		return fmt.Sprintf(`contains %s; use only letters, digits, "-", "_" and "."`, quote(string([]rune(rest)[0])))
	case len(name) > content.LabelValueMaxLength:
		return fmt.Sprintf("has %d characters; the limit is %d", len(name), content.LabelValueMaxLength)
	default:
		return "must begin and end with a letter or a digit"
	}
}

// quote shortens long text, so that a message stays one readable line.
func quote(text string) string {
	const longest = 80

	if chars := []rune(text); len(chars) > longest {
		text = string(chars[:longest-len("...")]) + "..."
	}

	return fmt.Sprintf("%q", text)
}
