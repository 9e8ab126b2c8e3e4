package export

import (
	"regexp"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
)

// regoToken matches strings, whose content must stay, and the comments and white space that minify can drop.
var regoToken = regexp.MustCompile("`[^`]*`|\"(?:[^\"\\\\]|\\\\.)*\"| ?\\{\n\t*|,?(?:[ \t]*(?:#.*)?\n)+\t*\\}?|[,:] | [:=!<>]= | [|+*<>] ")

// minify drops comments, blank lines and most spaces. Client-side kubectl apply
// copies a template into an annotation as JSON, and annotations stop at 256 KiB.
func minify(file, source string) (string, error) {
	small := regoToken.ReplaceAllStringFunc(source, func(token string) string {
		if token[0] != '`' && strings.HasSuffix(token, "}") {
			return "}"
		}

		switch token[0] {
		case '`':
			return token
		case '"':
			// JSON would escape each quote.
			if strings.ContainsAny(token, "\\`") {
				return token
			}

			return "`" + token[1:len(token)-1] + "`"
		case ',', ':':
			return token[:1]
		default:
			if operator := strings.TrimSpace(token); operator != "" && !strings.Contains(operator, "#") {
				return operator
			}

			return "\n"
		}
	})
	small = strings.TrimPrefix(small, "\n")

	_, err := ast.ParseModule(file, small)

	return small, err
}
