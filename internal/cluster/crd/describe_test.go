package crd

import (
	"testing"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

func TestASchemasErrorOnADefaultReadsAsASentence(t *testing.T) {
	for detail, want := range map[string]string{
		` in body must be of type integer: "string"`:     "must be of type integer",
		`size in body should be less than or equal to 5`: "must be at most 5",
	} {
		if got := describe(field.Invalid(field.NewPath("default"), "string", detail)); got != want {
			t.Errorf("%s: got %q, want %q", detail, got, want)
		}
	}
}
