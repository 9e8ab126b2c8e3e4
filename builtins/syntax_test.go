package builtins

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"slices"
	"testing"

	"github.com/open-policy-agent/opa/v1/ast"
)

func TestSyntaxBuiltins(t *testing.T) {
	certificate := selfSigned(t)

	for _, test := range []struct {
		builtin, text string
		want          ast.Value
	}{
		{"syntax.cron_error", "0 18 * * MON-FRI", ast.String("")},
		{"syntax.cron_error", "*/5 0 ? JAN 0-6", ast.String("")},
		{"syntax.cron_error", "@every 90m", ast.String("")},
		{"syntax.cron_error", "0 0 * * 7", ast.String("end of range (7) above maximum (6): 7")},
		{"syntax.cron_error", "0 0 0 * * *", ast.String("expected exactly 5 fields, found 6: [0 0 0 * * *]")},
		{"syntax.cron_error", "CRON_TZ=UTC 0 0 * * *", ast.String("it names a time zone")},
		{"syntax.cron_error", "TZ=UTC", ast.String("it names a time zone")},
		{"syntax.url_error", "https://scaler.example:8443/scale", ast.String("")},
		{"syntax.url_error", "scaler.example/scale", ast.String("")},
		{"syntax.url_error", "http://scaler:port", ast.String(`invalid port ":port" after host`)},
		{"syntax.url_error", "http://[scaler]/", ast.String("invalid IP-literal")},
		{"syntax.is_time_zone", "America/Port-au-Prince", ast.Boolean(true)},
		{"syntax.is_time_zone", "Etc/GMT+2", ast.Boolean(true)},
		{"syntax.is_time_zone", "UTC", ast.Boolean(true)},
		{"syntax.is_time_zone", "UTC+2", ast.Boolean(false)},
		{"syntax.is_time_zone", "europe/paris", ast.Boolean(false)},
		{"syntax.is_time_zone", "Europe", ast.Boolean(false)},
		{"syntax.is_time_zone", "localtime", ast.Boolean(false)},
		{"syntax.has_certificate", "a comment\n" + certificate, ast.Boolean(true)},
		{"syntax.has_certificate", "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n", ast.Boolean(false)},
		{"syntax.has_certificate", "", ast.Boolean(false)},
	} {
		row := syntaxBuiltins[slices.IndexFunc(syntaxBuiltins, func(row builtin) bool { return row.name == test.builtin })]

		got, err := row.call([]*ast.Term{ast.StringTerm(test.text)})
		if err != nil || got.Value.Compare(test.want) != 0 {
			t.Errorf("%s(%q) = %v, %v; want %v", test.builtin, test.text, got, err, test.want)
		}
	}
}

func TestSyntaxBuiltinsWantText(t *testing.T) {
	for _, row := range syntaxBuiltins {
		if got, err := row.call([]*ast.Term{ast.InternedTerm(1)}); err == nil {
			t.Errorf("%s(1) = %v; want an error", row.name, got)
		}
	}
}

func selfSigned(t *testing.T) string {
	t.Helper()

	public, private, err := ed25519.GenerateKey(rand.Reader)
	if err != nil {
		t.Fatal(err)
	}

	der, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{}, public, private)
	if err != nil {
		t.Fatal(err)
	}

	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
}
