package format

import (
	"errors"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
)

const (
	maxQuantityLength   = 100
	maxQuantityExponent = 99
)

var errQuantityTooLarge = errors.New("the quantity is too long, or its exponent too large")

// ParseQuantity reads a quantity as the API server does, but refuses those,
// such as 1e999999999, that apimachinery would spend minutes on.
func ParseQuantity(text string) (resource.Quantity, error) {
	text = strings.TrimSpace(text)
	if len(text) > maxQuantityLength {
		return resource.Quantity{}, errQuantityTooLarge
	}

	if at := strings.IndexAny(text, "eE"); at >= 0 {
		if exponent, _ := strconv.Atoi(text[at+1:]); exponent > maxQuantityExponent || exponent < -maxQuantityExponent {
			return resource.Quantity{}, errQuantityTooLarge
		}
	}

	return resource.ParseQuantity(text)
}
