package valuetrace

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"reflect"
	"strings"
	"text/template"
	"time"
)

// freeze makes each changing function depend only on its arguments, so that two revisions of a chart differ only where they were edited.
func freeze(functions template.FuncMap, seed string) {
	for name, alphabet := range alphabets {
		functions[name] = func(length int) string { return strings.Repeat(alphabet[:1], max(length, 0)) }
	}

	functions["randBytes"] = func(length int) string { return base64.StdEncoding.EncodeToString(make([]byte, max(length, 0))) }
	functions["randInt"] = func(least, _ int) int { return least }
	functions["shuffle"] = func(text string) string { return text }
	functions["uuidv4"] = func() string { return "00000000-0000-4000-8000-000000000000" }
	functions["now"] = func() time.Time { return time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC) }

	for _, name := range append([]string{"encryptAES"}, slowFunctions...) {
		functions[name] = keyed(name, reflect.TypeOf(functions[name]), seed)
	}
}

// keyed stands in for a function that gives a key, a hash or a certificate. Its arguments may hold a password, which the seed keeps from being guessed.
func keyed(name string, signature reflect.Type, seed string) any {
	return reflect.MakeFunc(signature, func(args []reflect.Value) []reflect.Value {
		digest := hmac.New(sha256.New, []byte(seed))
		fmt.Fprint(digest, name)

		for _, arg := range args {
			fmt.Fprintf(digest, "%#v", arg.Interface())
		}

		text, result := fmt.Sprintf("%x", digest.Sum(nil)), reflect.New(signature.Out(0)).Elem()
		if result.Kind() == reflect.String {
			result.SetString(text)
		} else {
			result.FieldByName("Cert").SetString(text)
			result.FieldByName("Key").SetString(text)
		}

		// Some also return an error.
		return []reflect.Value{result, reflect.Zero(reflect.TypeFor[error]())}[:signature.NumOut()]
	}).Interface()
}
