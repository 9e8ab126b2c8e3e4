package valuetrace

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"text/template"

	"github.com/Masterminds/sprig/v3"

	"github.com/fleetvet/fleetvet/internal/deploy/sandbox"
)

const (
	digits  = "0123456789"
	letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

var (
	alphabets = map[string]string{
		"randAlpha": letters, "randAlphaNum": letters + digits, "randNumeric": digits, "randAscii": letters + digits + "-_.+/",
	}
	// These take long, for reasons that are no fault of the template.
	slowFunctions = []string{
		"genPrivateKey", "genCA", "genCAWithKey", "genSelfSignedCert", "genSelfSignedCertWithKey",
		"genSignedCert", "genSignedCertWithKey", "bcrypt", "htpasswd", "derivePassword",
	}
	changingFunctions = []string{"now", "randInt", "randBytes", "shuffle", "encryptAES"}
	// A digest changes with any spelling in its input, and is as good either way.
	digestFunctions = []string{"sha1sum", "sha256sum", "sha512sum", "adler32sum"}
)

// Repeatable stands in for the template functions whose results change from
// call to call, so that two renders differ only by what was swapped.
type Repeatable struct {
	watch   *sandbox.Watch
	results map[string][][]reflect.Value // by function, in the order of the calls
}

// NewRepeatable serves all the renders of one chart or package.
func NewRepeatable(watch *sandbox.Watch) *Repeatable {
	return &Repeatable{watch: watch, results: map[string][][]reflect.Value{}}
}

// Functions returns the stand-ins for one render.
func (r *Repeatable) Functions() template.FuncMap {
	functions := template.FuncMap{"keys": sortedKeys, "values": sortedValues}

	// A fixed seed also keeps random names the same from one report to the next.
	random := rand.New(rand.NewPCG(1, 2))

	for name, alphabet := range alphabets {
		functions[name] = func(length int) string {
			text := make([]byte, max(length, 0))
			for i := range text {
				text[i] = alphabet[random.IntN(len(alphabet))]
			}

			return string(text)
		}
	}

	functions["uuidv4"] = func() string {
		return fmt.Sprintf("%08x-%04x-4%03x-8%03x-%012x", random.Uint32(), random.IntN(1<<16), random.IntN(1<<12), random.IntN(1<<12), random.Int64N(1<<48))
	}

	originals := sprig.TxtFuncMap()
	for _, name := range slices.Concat(slowFunctions, changingFunctions, digestFunctions) {
		functions[name] = r.replayed(name, reflect.ValueOf(originals[name]))
	}

	if r.watch.Seed != "" {
		freeze(functions, r.watch.Seed)
	}

	return functions
}

// replayed gives the nth call of a function the result that it had in the first render.
func (r *Repeatable) replayed(name string, original reflect.Value) any {
	calls := 0

	return reflect.MakeFunc(original.Type(), func(args []reflect.Value) []reflect.Value {
		if calls == len(r.results[name]) {
			call := func() { r.results[name] = append(r.results[name], original.Call(args)) }
			if slices.Contains(slowFunctions, name) {
				r.watch.Excuse(call)
			} else {
				call()
			}
		}

		calls++

		return r.results[name][calls-1]
	}).Interface()
}

func sortedKeys(tables ...map[string]any) []string {
	keys := []string{}
	for _, table := range tables {
		keys = append(keys, slices.Sorted(maps.Keys(table))...)
	}

	return keys
}

func sortedValues(table map[string]any) []any {
	values := []any{}
	for _, key := range sortedKeys(table) {
		values = append(values, table[key])
	}

	return values
}
