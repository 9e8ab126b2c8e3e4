package builtins

import (
	"crypto/x509"
	"errors"
	"net/url"
	"regexp"
	"strings"
	"time"
	_ "time/tzdata" // the verdict must not depend on the host having a zone database

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/types"
	"github.com/robfig/cron/v3"
)

var (
	textToReason  = types.NewFunction(types.Args(types.Named("text", types.S)), types.S)
	textToVerdict = types.NewFunction(types.Args(types.Named("text", types.S)), types.B)

	// A host's zone folder also holds files such as "localtime", and may ignore case.
	zoneName = regexp.MustCompile(`^[A-Z][^/]*(/[A-Z][^/]*)*$`)
)

var syntaxBuiltins = []builtin{
	{
		name: "syntax.cron_error",
		description: "Says why `text` is not a five-field cron expression or a descriptor such as \"@daily\"; " +
			"\"\" if it is one. It may not name a time zone.",
		signature: textToReason,
		call:      onText(cronError),
	},
	{
		name:        "syntax.url_error",
		description: "Says why Go's `url.Parse` refuses `text`; \"\" if it does not. A relative URL passes.",
		signature:   textToReason,
		call:        onText(urlError),
	},
	{
		name:        "syntax.is_time_zone",
		description: "Says whether `text` names a zone of the IANA database, such as \"Europe/Paris\".",
		signature:   textToVerdict,
		call:        onText(isTimeZone),
	},
	{
		name:        "syntax.has_certificate",
		description: "Says whether `text` holds at least one X.509 certificate in PEM form.",
		signature:   textToVerdict,
		call:        onText(func(text string) bool { return x509.NewCertPool().AppendCertsFromPEM([]byte(text)) }),
	},
}

func onText[T string | bool](test func(string) T) func([]*ast.Term) (*ast.Term, error) {
	return func(args []*ast.Term) (*ast.Term, error) {
		text, err := stringArg(args[0])
		if err != nil {
			return nil, err
		}

		return ast.InternedTerm(test(text)), nil
	}
}

func cronError(text string) string {
	// This also keeps the parser from its panic on a zone with nothing after it.
	if strings.Contains(text, "TZ") {
		return "it names a time zone"
	}

	if _, err := cron.ParseStandard(text); err != nil {
		return err.Error()
	}

	return ""
}

func urlError(text string) string {
	_, err := url.Parse(text)

	switch refusal, refused := errors.AsType[*url.Error](err); {
	case !refused:
		return ""
	case strings.HasPrefix(refusal.Err.Error(), "invalid host: "):
		// The rest is about netip's parser, not about the URL.
		return "invalid IP-literal"
	default:
		return refusal.Err.Error()
	}
}

func isTimeZone(text string) bool {
	if !zoneName.MatchString(text) {
		return false
	}

	_, err := time.LoadLocation(text)

	return err == nil
}
