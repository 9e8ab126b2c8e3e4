package verify

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	admissionv1 "k8s.io/api/admission/v1"
	strictjson "sigs.k8s.io/json"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/checker/gatekeeper"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/terms"
	"github.com/fleetvet/fleetvet/internal/yamlread"
)

// testCase is one object or AdmissionReview, and what is expected of its violations.
type testCase struct {
	Name       string      `json:"name"`
	Object     string      `json:"object"`
	Inventory  []string    `json:"inventory"`
	Assertions []assertion `json:"assertions"`
	Skip       bool        `json:"skip"`
}

// assertion counts the violations whose message matches a regular expression.
type assertion struct {
	// Violations is a number, yes or no. Left out, it is yes.
	Violations json.RawMessage `json:"violations"`
	Message    string          `json:"message"`
}

func (s *suite) runCase(ctx context.Context, constraint *gatekeeper.Constraint, pipeline *gatekeeper.Pipeline, c testCase) error {
	if len(c.Assertions) == 0 {
		return errors.New("the case has no assertion")
	}

	doc, err := s.readOne("object", c.Object)
	if err != nil {
		return err
	}

	request, err := requestFor(doc)
	if err != nil {
		return doc.Wrap(err)
	}

	var inventory []document.Document

	for _, name := range c.Inventory {
		docs, err := s.read("inventory", name)
		if err != nil {
			return err
		}

		inventory = append(inventory, docs...)
	}

	messages, err := constraint.Test(ctx, request, inventory, pipeline)

	for i := 0; err == nil && i < len(c.Assertions); i++ {
		err = c.Assertions[i].check(messages)
	}

	return err
}

// requestFor takes an AdmissionReview apart, and leaves any other object as it is.
func requestFor(doc document.Document) (checker.Request, error) {
	if doc.Kind() != "AdmissionReview" || !strings.HasPrefix(doc.Text("apiVersion"), admissionv1.GroupName+"/") {
		return checker.Request{Document: doc}, nil
	}

	var review admissionv1.AdmissionReview
	if unknown, err := strictjson.UnmarshalStrict(terms.JSON(doc.Value), &review); err != nil || len(unknown) > 0 {
		return checker.Request{}, fmt.Errorf("invalid AdmissionReview: %w", cmp.Or(err, errors.Join(unknown...)))
	}

	if review.Request == nil {
		return checker.Request{}, errors.New("the AdmissionReview has no request")
	}

	object, old := embedded(doc.File, review.Request.Object.Raw), embedded(doc.File, review.Request.OldObject.Raw)

	// Gatekeeper shows a template the object that is being deleted.
	if review.Request.Operation == admissionv1.Delete {
		object = old
	}

	if object == nil && (old == nil || review.Request.Operation == admissionv1.Delete) {
		return checker.Request{}, errors.New("the request has no object to review, or for a DELETE no oldObject")
	}

	return checker.Request{
		Document:  *cmp.Or(object, new(document.New(doc.File, yamlread.Blank(0)))),
		Admission: review.Request,
		Old:       func() *document.Document { return old },
	}, nil
}

func embedded(file string, raw []byte) *document.Document {
	if len(raw) == 0 {
		return nil
	}

	return &document.Read(file, raw)[0]
}

func (a assertion) check(messages []string) error {
	pattern, err := regexp.Compile(a.Message)
	if err != nil {
		return fmt.Errorf("invalid message: %w", err)
	}

	count := 0

	for _, message := range messages {
		if pattern.MatchString(message) {
			count++
		}
	}

	var (
		holds bool
		want  = string(a.Violations)
	)

	// Without quotes, yes and no are read as booleans.
	switch number, err := strconv.Atoi(want); {
	case slices.Contains([]string{"", "null", "true", `"yes"`}, want):
		holds, want = count > 0, "at least 1"
	case want == "false" || want == `"no"`:
		holds, want = count == 0, "0"
	case err == nil && number >= 0:
		holds = count == number
	default:
		return fmt.Errorf("violations is %s; want yes, no or a count", want)
	}

	switch {
	case holds:
		return nil
	case a.Message != "":
		return fmt.Errorf("violations that match %q: got %d, want %s; the messages are %q", a.Message, count, want, messages)
	default:
		return fmt.Errorf("violations: got %d, want %s; the messages are %q", count, want, messages)
	}
}
