package crd

import (
	"fmt"
	"strings"
	"testing"
)

func TestACRDWithTooManyRulesIsNotCompiled(t *testing.T) {
	var fields strings.Builder
	for i := range maxRules + 1 {
		fmt.Fprintf(&fields, "p%d: {type: integer, x-kubernetes-validations: [{rule: self > 0}]}, ", i)
	}

	definition := ladderCRD("properties: {" + fields.String() + "}")

	expect(t, schemasOf(definition), definition, nil, "no-schema")
	expect(t, schemasOf(definition), ladder("{p0: 0}"), nil, "no-schema")
}

func TestAnObjectMayUseUpTheBudgetOfARule(t *testing.T) {
	schemas := schemasOf(ladderCRD(`properties: {a: {type: array, maxItems: 1000, items: {type: integer}}},
      x-kubernetes-validations: [{rule: "self.a.all(x, self.a.all(y, x + y > 0))"}]`))

	expect(t, schemas, ladder("{a: ["+strings.Repeat("1,", 10)+"]}"), nil)
	expect(t, schemas, ladder("{a: ["+strings.Repeat("1,", 1000)+"]}"), nil, "cel spec")
}
