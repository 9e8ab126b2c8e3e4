package config

import (
	"math"
	"regexp"
	"strconv"

	"github.com/open-policy-agent/opa/v1/ast"
)

func readHouse(house node) ast.Object {
	result := ast.NewObject()

	house.fields(map[string]func(node){
		"requiredLabels": func(labels node) { set(result, "requiredLabels", readRequiredLabels(labels)) },
		"replicas":       func(bounds node) { set(result, "replicas", readBounds(bounds, 0, math.MaxInt32, asNumber)) },
		"counterCapacity": func(bounds node) {
			// Strings, so that the bounds stay exact in hosts that round numbers.
			set(result, "counterCapacity", readBounds(bounds, 0, math.MaxInt64, func(n int64) ast.Value {
				return ast.String(strconv.FormatInt(n, 10))
			}))
		},
		"allowedRegistries": func(registries node) { set(result, "allowedRegistries", readNames(registries)) },
		"requiredRequests":  func(resources node) { set(result, "requiredRequests", readNames(resources)) },
	})

	return result
}

// readRequiredLabels reads label keys, each with a pattern or with none.
func readRequiredLabels(labels node) ast.Object {
	result := ast.NewObject()

	labels.entries(func(key string, pattern node) {
		text := ""
		if !pattern.isNull() {
			text = pattern.text()
		}

		if _, err := regexp.Compile(text); err != nil {
			pattern.fail(err.Error())
		}

		set(result, key, ast.String(text))
	})

	return result
}

func readNames(list node) *ast.Array {
	var names []*ast.Term

	list.items(func(name node) { names = append(names, ast.StringTerm(name.text())) })

	if len(names) == 0 {
		list.fail("want at least one entry; remove the key to switch the rule off")
	}

	return ast.NewArray(names...)
}

func set(object ast.Object, key string, value ast.Value) {
	object.Insert(ast.InternedTerm(key), ast.NewTerm(value))
}

// readBounds reads {min, max}, of which either may be left out.
func readBounds(bounds node, low, high int64, spell func(int64) ast.Value) ast.Object {
	result, least, most := ast.NewObject(), low, high

	bounds.fields(map[string]func(node){
		"min": func(bound node) {
			least = bound.integer(low, high)
			set(result, "min", spell(least))
		},
		"max": func(bound node) {
			most = bound.integer(low, high)
			set(result, "max", spell(most))
		},
	})

	if least > most {
		bounds.fail("min is above max")
	}

	return result
}

func asNumber(n int64) ast.Value { return ast.InternedValue(n) }
