package export

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	"pgregory.net/rapid"
)

type generator = *rapid.Generator[*ast.Term]

// twinArguments generates, for each builtin, arguments that are valid, nearly valid or plain wrong.
func twinArguments() map[string]*rapid.Generator[[]*ast.Term] {
	integer := mostly(rapid.OneOf(
		numbers(`-?(0|[1-9][0-9]{0,40})`), numbers(`-?[1-9][09]{10,30}`), edgeNumbers,
		texts(`[-+]?[0-9]{1,30}(\.[0-9]?0{0,3})?([eE][-+]?[0-9]{1,2})?`), texts(`-?[09]{1,40}`),
	))
	quantity := rapid.OneOf(
		texts(` ?[-+]?[0-9]{0,4}(\.[0-9]{0,12})?([numkKMGTPE]i?|[eE][-+]?[0-9]{0,3})? ?`), texts(`[0-9]{15,25}([KMGTPE]i?)?`), edgeNumbers,
	)
	name := rapid.OneOf(
		texts(`[a-z0-9]{1,3}([-._A-Z]{0,2}[a-z0-9]{0,2}){0,2}`), texts(`([a-c.-]{0,4}/){0,2}[-aZ0_.+é K"\n]{0,4}`),
		texts(`a{14,16}|a{62,64}|a{79,82}|(a{49}\.){5}a{2,4}(/b)?|é{126,128}/a|/?\.{0,3}a?(/\.\.)?|a?[._é]?-`),
	)
	metadata := mostly(objects(name, rapid.OneOf(name, scalars)))

	return map[string]*rapid.Generator[[]*ast.Term]{
		"bigint.cmp":               tuples(integer, integer),
		"bigint.sum":               tuples(integer, integer),
		"bigint.sub":               tuples(integer, integer),
		"bigint.product":           tuples(integer, integer),
		"bigint.fits":              tuples(integer, texts(`int(32|64|8)`)),
		"bigint.via_float64":       tuples(integer),
		"k8s.parse_quantity":       tuples(mostly(quantity)),
		"k8s.validate_labels":      tuples(metadata),
		"k8s.validate_annotations": tuples(metadata),
		"k8s.is_format": rapid.OneOf(
			tuples(rapid.Map(rapid.SampledFrom(formatNames()), ast.StringTerm), mostly(name)),
			tuples(texts(`quantity`), quantity),
			tuples(texts(`base64`), texts(`[Aa0+/\n]{0,8}={0,2}`)),
			tuples(texts(`ip`), rapid.OneOf(ipv4, ipv6)),
			tuples(texts(`cidr`), rapid.Map(tuples(rapid.OneOf(ipv4, ipv6), texts(`/?0?(0|8|3[23]|12[89]|\+1)?`)), joined)),
			tuples(texts(`host|domain-path|path-segment`), texts(`(\*\.?)?[a.A]{0,3}(/[a/% ~]{0,2})?`)),
			tuples(texts(`timestamp`), texts(`(1900|2000|2023|2024)-(0[0-4]|1[23])-(0[01]|2[89]|3[012])[Tt]([0-2]?[0-4]):[056]0:[56]0([.,][0-9]{0,3})?(Z|[-+][02][0-5]:[06][01])`)),
		),
		"syntax.cron_error": tuples(mostly(rapid.OneOf(
			texts(`((\*|[1-6]|1-5|\*/5) ){0,4}((\*|\?|[0-9]{1,2}|MON|jan|sat|x|)(-([0-9]{1,2}|fri|DEC)?){0,2}(/[-+]?[0-9]?){0,2},?){1,2}( (\*|[1-6])){0,4}`),
			texts(`((\*|\?|[0-9]{1,2}|MON|jan)(-([0-9]{1,2}|fri))?(/-?[0-9])?[ \t]){5}`), texts(`\*/?[-+]?[189][0-9]{17,20}x? \* \* \* \*`),
			texts(`@(daily|weekly|never|every|every [-+]?([0-9]{0,2}\.?[0-9]?(h|ms|µs|d|é"| )?){0,3})|(CRON_)?TZ=UTC|`),
		))),
		"syntax.url_error": tuples(mostly(rapid.OneOf(
			texts(`(https?:|HTTP:|a\+:|1:|:)?/{0,3}([a: %é@]{0,3}@)?([a.é{ \[]|%[28aZé][05]?){0,3}(:[0-9a]{0,2}){0,2}(/(a|%[2z]0?|\n)*)?(\?%?)?(#%?[0-9]{0,2})?`),
			rapid.Map(tuples(rapid.OneOf(ipv4, ipv6), texts(`(%25(eth0|%[2-7][0-9a-f]| )?)?\]?(:8a?)?`)), func(parts []*ast.Term) *ast.Term {
				return ast.StringTerm("http://[" + string(parts[0].Value.(ast.String)+parts[1].Value.(ast.String)))
			}),
		))),
		"syntax.is_time_zone":    tuples(mostly(texts(`(Europe|europe|America|Etc|UTC|Local|\.\.|)(/(Paris|paris|New_York|GMT\+2|Mars|\.\.))?`))),
		"syntax.has_certificate": tuples(mostly(rapid.Custom(drawPEM))),
		"shape.scan":             tuples(mostly(rapid.Custom(drawResource))),
	}
}

var (
	ipv4 = texts(`(0?(0|7|99|25[56])\.){2,4}0?(1|255)`)
	ipv6 = texts(`:{0,2}(0?[0-9a-fF]{1,4}:){0,7}:?([0-9a-g]{1,2}(:1){0,2}|1\.2\.3\.0?4)?`)

	edgeNumbers = numbers(`0|-1|1|7|1\.5|10\.0|1e\+06|65536|-?214748364[789]|-?900719925474099[123]|-?922337203685477580[789]|1e\+21`)
	scalars     = rapid.OneOf(
		edgeNumbers, texts(`|a|b|A_b|100m|1Gb|25%|UDP`),
		rapid.SampledFrom([]*ast.Term{ast.NullTerm(), ast.BooleanTerm(true), ast.BooleanTerm(false)}),
	)
	keys     = texts(`a|b|name|0|-|a/b|~1|`)
	anything = rapid.OneOf(scalars, scalars, lists(scalars), objects(keys, rapid.OneOf(scalars, lists(scalars))))
)

func joined(parts []*ast.Term) *ast.Term {
	return ast.StringTerm(string(parts[0].Value.(ast.String) + parts[1].Value.(ast.String)))
}

func drawPEM(t *rapid.T) *ast.Term {
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	blank := &x509.Certificate{SerialNumber: big.NewInt(1)}

	der, err := x509.CreateCertificate(nil, blank, blank, key.Public(), key)
	if err != nil {
		t.Fatal(err)
	}

	whole, text := base64.StdEncoding.EncodeToString(der), ""

	for range rapid.IntRange(1, 2).Draw(t, "blocks") {
		label := rapid.SampledFrom([]string{"CERTIFICATE", "CERTIFICATE", "PRIVATE KEY"}).Draw(t, "label")
		body := rapid.SampledFrom([]string{whole, whole[:64] + "\n " + whole[64:], whole[4:], "Name: value\n\n" + whole, ""}).Draw(t, "body")
		before := rapid.SampledFrom([]string{"", "a comment\n", " "}).Draw(t, "before")
		lineEnd := rapid.SampledFrom([]string{"\n", "\r\n", " \n"}).Draw(t, "line end")
		text += before + strings.Join([]string{"-----BEGIN " + label + "-----", body, "-----END " + label + "-----", ""}, lineEnd)
	}

	return ast.StringTerm(text)
}

// formatNames reads them from the builtin's description, so that a new format cannot go untested.
func formatNames() []string {
	_, names, _ := strings.Cut(ast.BuiltinMap["k8s.is_format"].Description, "one of: ")

	return strings.Split(strings.TrimSuffix(names, "."), ", ")
}

func texts(pattern string) generator { return rapid.Map(rapid.StringMatching(pattern), ast.StringTerm) }

func numbers(pattern string) generator {
	return rapid.Map(rapid.StringMatching(pattern), func(text string) *ast.Term { return ast.NumberTerm(json.Number(text)) })
}

func lists(items generator) generator {
	return rapid.Map(rapid.SliceOfN(items, 0, 3), func(drawn []*ast.Term) *ast.Term { return ast.ArrayTerm(drawn...) })
}

func objects(keys, values generator) generator {
	return rapid.Map(rapid.SliceOfN(tuples(keys, values), 0, 3), func(pairs [][]*ast.Term) *ast.Term {
		object := ast.NewObject()
		for _, pair := range pairs {
			object.Insert(pair[0], pair[1])
		}

		return ast.NewTerm(object)
	})
}

func tuples(parts ...generator) *rapid.Generator[[]*ast.Term] {
	return rapid.Custom(func(t *rapid.T) []*ast.Term {
		tuple := make([]*ast.Term, len(parts))
		for i, part := range parts {
			tuple[i] = part.Draw(t, "part")
		}

		return tuple
	})
}

// mostly draws a value of any type now and then.
func mostly(usual generator) generator {
	return rapid.Custom(func(t *rapid.T) *ast.Term {
		if rapid.IntRange(0, 9).Draw(t, "odd") == 5 {
			return anything.Draw(t, "anything")
		}

		return usual.Draw(t, "usual")
	})
}

// shape and shapeTable are as much of shape.table() as it takes to build objects.
type shape struct {
	Type, Name string
	Of         *shape
	Enum       []string
	Min, Max   int64
}

type shapeTable struct {
	Kinds map[string]map[string]string
	Types map[string]struct{ Fields map[string]shape }
}

var shapes = sync.OnceValue(func() (table shapeTable) {
	if err := json.Unmarshal([]byte(callBuiltin("shape.table").String()), &table); err != nil {
		panic(err)
	}

	return table
})

func drawResource(t *rapid.T) *ast.Term {
	apiVersion := rapid.SampledFrom(append(slices.Sorted(maps.Keys(shapes().Kinds)), "example.com/v1")).Draw(t, "apiVersion")
	kind, name := "Widget", "UnknownKind"

	if kinds := shapes().Kinds[apiVersion]; kinds != nil {
		kind = rapid.SampledFrom(slices.Sorted(maps.Keys(kinds))).Draw(t, "kind")
		name = kinds[kind]
	}

	resource := drawFields(t, name)
	resource.Insert(ast.StringTerm("apiVersion"), ast.StringTerm(apiVersion))
	resource.Insert(ast.StringTerm("kind"), ast.StringTerm(kind))

	return ast.NewTerm(resource)
}

func drawFields(t *rapid.T, typeName string) ast.Object {
	object, fields := ast.NewObject(), shapes().Types[typeName].Fields

	// The way to the deep types is always open.
	names := append(slices.Sorted(maps.Keys(fields)), "misspelt")
	for _, name := range append(rapid.SliceOfN(rapid.SampledFrom(names), 1, 4).Draw(t, "fields"), "spec", "template") {
		if want, known := fields[name]; known {
			object.Insert(ast.StringTerm(name), valuesOf(want).Draw(t, name))
		} else if name == "misspelt" {
			object.Insert(keys.Draw(t, "key"), anything.Draw(t, name))
		}
	}

	return object
}

func valuesOf(want shape) generator {
	switch want.Type {
	case "object":
		return mostly(rapid.Custom(func(t *rapid.T) *ast.Term { return ast.NewTerm(drawFields(t, want.Name)) }))
	case "list":
		return mostly(lists(valuesOf(*want.Of)))
	case "map":
		return mostly(objects(keys, valuesOf(*want.Of)))
	case "string":
		return mostly(rapid.Map(rapid.SampledFrom(append([]string{"", "a", "A_b", strings.Repeat("a", 300)}, want.Enum...)), ast.StringTerm))
	case "int32", "int64":
		near := rapid.SampledFrom([]int64{want.Min - 1, want.Min, want.Max, want.Max + 1})

		return mostly(rapid.OneOf(edgeNumbers, rapid.Map(near, func(n int64) *ast.Term {
			return ast.NumberTerm(json.Number(strconv.FormatInt(n, 10)))
		})))
	default:
		return mostly(scalars)
	}
}
