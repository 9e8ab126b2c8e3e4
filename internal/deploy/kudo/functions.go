package kudo

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"go.yaml.in/yaml/v3"

	"github.com/fleetvet/fleetvet/internal/deploy/valuetrace"
)

// absentFunctions are those that KUDO removes, and those that came after its version 2 of sprig.
var absentFunctions = strings.Fields(`env expandenv base dir clean ext isAbs
	add1f addf all any bcrypt chunk dig divf duration durationRound fromJson genCAWithKey genSelfSignedCertWithKey
	genSignedCertWithKey get htpasswd maxf minf mulf osBase osClean osDir osExt osIsAbs randBytes randInt
	regexQuoteMeta seq sha512sum subf toRawJson`)

func templateFunctions(repeatable *valuetrace.Repeatable) template.FuncMap {
	functions := sprig.TxtFuncMap()
	maps.Copy(functions, repeatable.Functions())
	maps.DeleteFunc(functions, func(name string, _ any) bool {
		return strings.HasPrefix(name, "must") || slices.Contains(absentFunctions, name)
	})

	functions["getHostByName"] = func(string) string { return "192.0.2.1" }
	// Unlike Helm's, this one does not go through JSON, so a large float keeps its exponent.
	functions["toYaml"] = func(value any) (string, error) {
		var text strings.Builder

		encoder := yaml.NewEncoder(&text)
		encoder.SetIndent(2)
		encoder.CompactSeqIndent()
		err := errors.Join(encoder.Encode(value), encoder.Close())

		return text.String(), err
	}

	return functions
}
