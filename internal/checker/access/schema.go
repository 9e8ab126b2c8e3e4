package access

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/terms"
)

const (
	// needsDownload comes before the URL in OPA's error for a $ref that allow_net refuses.
	needsDownload = "remote reference loading disabled: "

	downloadTimeout = 30 * time.Second
	maxSchemaSize   = 32 << 20
)

// withSchemaAt wraps a builtin that takes a JSON schema. OPA would follow a $ref to any port and to any file,
// even from a downloaded schema. So it runs offline, and each schema that it asks for is downloaded and embedded here.
func withSchemaAt(index int) func(*Limits, builtin, topdown.BuiltinContext, []*ast.Term) (*ast.Term, error) {
	return func(l *Limits, validate builtin, call topdown.BuiltinContext, args []*ast.Term) (*ast.Term, error) {
		call.Capabilities, args = &ast.Capabilities{AllowNet: []string{}}, slices.Clone(args)

		for {
			schema, err := checkedSchema(args[index])
			if IsRefusal(err) {
				return nil, err
			}

			result, err := validate(call, args)

			// json.verify_schema returns its error as [false, text].
			failure := fmt.Sprint(err)
			if result != nil {
				failure = terms.Text(result.Get(ast.InternedTerm(1)))
			}

			_, address, isMissing := strings.Cut(failure, needsDownload)
			if !isMissing || schema == nil || schema.Get(ast.StringTerm(address)) != nil {
				return result, err
			}

			remote, err := l.download(call.Context, address)
			if err != nil {
				return nil, err
			}

			// A validator finds a subschema by its id, under any key. The older spelling wins over $id.
			embedded := terms.Object(remote).Copy()
			embedded.Insert(ast.InternedTerm("id"), ast.StringTerm(address))

			schema = schema.Copy()
			schema.Insert(ast.StringTerm(address), ast.NewTerm(embedded))
			args[index] = ast.NewTerm(schema)
		}
	}
}

// checkedSchema parses a schema that is given as text, and refuses one that leads to a file. It returns nil for what is no object.
func checkedSchema(schema *ast.Term) (ast.Object, error) {
	var err error

	value := schema.Value
	if text, isText := value.(ast.String); isText {
		if value, err = ast.ValueFromReader(strings.NewReader(string(text))); err != nil {
			return nil, err
		}
	}

	ast.WalkTerms(ast.NewTerm(value), func(term *ast.Term) bool {
		// An id is the base of each relative $ref below it.
		for _, key := range []string{"$ref", "$id", "id"} {
			if address, invalid := url.Parse(terms.Text(term, key)); invalid == nil && address.Scheme == "file" {
				err = fmt.Errorf("a %s to a file is %w; load the schema with --data", key, errRefused)
			}
		}

		return err != nil
	})

	object, _ := value.(ast.Object)

	return object, err
}

func (l *Limits) download(ctx context.Context, address string) (*ast.Term, error) {
	known, _ := l.schemas.Load(address)
	if schema, isKnown := known.(*ast.Term); isKnown {
		return schema, nil
	}

	return l.Hosts.gated(ctx, func(ctx context.Context, transport topdown.CustomizeRoundTripper) (*ast.Term, error) {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
		if err != nil {
			return nil, err
		}

		response, err := (&http.Client{Transport: transport(nil), Timeout: downloadTimeout}).Do(request)
		if err != nil {
			return nil, err
		}

		defer response.Body.Close() //nolint:errcheck // it was only read

		text, err := files.ReadAll(response.Body, maxSchemaSize)
		if err != nil {
			return nil, err
		}

		schema, err := checkedSchema(ast.StringTerm(string(text)))
		if IsRefusal(err) {
			return nil, err
		} else if response.StatusCode != http.StatusOK || schema == nil {
			return nil, fmt.Errorf("%s answered %s, and not with a schema", request.URL.Redacted(), response.Status)
		}

		l.schemas.Store(address, ast.NewTerm(schema))

		return ast.NewTerm(schema), nil
	})
}
