package verify

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/loader"
	"sigs.k8s.io/json"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/checker/enforced"
	"github.com/fleetvet/fleetvet/internal/checker/gatekeeper"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/terms"
)

const suiteGroup = "test.gatekeeper.sh/"

// suite is gator's Suite. The files that it names are relative to its own.
type suite struct {
	Skip  bool   `json:"skip"`
	Tests []test `json:"tests"`

	doc document.Document
	// checkout holds the files that it may name.
	checkout files.Tree
	outcomes []Outcome
}

// test is one Constraint, with its cases.
type test struct {
	Name       string     `json:"name"`
	Template   string     `json:"template"`
	Constraint string     `json:"constraint"`
	Expansion  string     `json:"expansion"`
	Cases      []testCase `json:"cases"`
	// Invalid expects the Constraint to be refused by its schema.
	Invalid bool `json:"invalid"`
	Skip    bool `json:"skip"`
}

func findSuites(options Options) ([]*suite, error) {
	var names, named []string

	for _, path := range options.Suites {
		root, isRecursive := strings.CutSuffix(filepath.ToSlash(path), "...")

		root, named = filepath.Clean(root), append(named, filepath.Clean(root))

		if err := files.Named(root).CheckPolicies(root); err != nil {
			return nil, err
		}

		below, err := yamlFiles(root, isRecursive)
		if err != nil {
			return nil, err
		}

		// Each path must hold one, so that an empty one cannot hide behind the others.
		if found, err := readSuites(below); err != nil {
			return nil, err
		} else if len(found) == 0 {
			return nil, fmt.Errorf("found no Suite in %s; DIR/... looks below a folder too, and --policy runs Rego tests", path)
		}

		names = append(names, below...)
	}

	for i := 0; len(options.Suites) == 0 && i < len(options.Policies.Policies); i++ {
		below, err := yamlFiles(options.Policies.Policies[i], true)
		if err != nil {
			return nil, err
		}

		names = append(names, below...)
	}

	slices.Sort(names)

	roots := options.Policies.Roots(named...)

	suites, err := readSuites(slices.Compact(names))
	for i, one := range suites {
		suites[i].checkout = roots.Around(one.doc.File)
	}

	return suites, err
}

func yamlFiles(root string, isRecursive bool) ([]string, error) {
	if _, err := os.Stat(root); err != nil {
		return nil, err
	}

	isOther := checker.AllBut(".yaml", ".yml")

	return loader.FilteredPaths([]string{root}, func(path string, info fs.FileInfo, depth int) bool {
		return isOther(path, info, depth) || !isRecursive && depth > 0 && info.IsDir()
	})
}

func readSuites(names []string) ([]*suite, error) {
	var suites []*suite

	for _, name := range names {
		docs, err := enforced.ReadFile(name, suiteGroup)
		if err != nil {
			return nil, err
		}

		for _, doc := range docs {
			if doc.Kind() != "Suite" || !strings.HasPrefix(doc.Text("apiVersion"), suiteGroup) {
				continue
			}

			one := suite{doc: doc}
			if err := json.UnmarshalCaseSensitivePreserveInts(terms.JSON(doc.Value), &one); err != nil {
				return nil, doc.Wrap(fmt.Errorf("invalid Suite: %w", err))
			}

			suites = append(suites, &one)
		}
	}

	return suites, nil
}

func (s *suite) run(ctx context.Context, options checker.PolicyOptions, selection filter) {
	for i, one := range s.Tests {
		s.outcomes = append(s.outcomes, s.runTest(ctx, one, fieldpath.New("tests").Index(i), options, selection)...)
	}
}

// runTest gives an outcome for each case, or one for the test if it ends before its cases.
func (s *suite) runTest(ctx context.Context, t test, path fieldpath.Path, options checker.PolicyOptions, selection filter) []Outcome {
	if !selection(t.Name, "") && !slices.ContainsFunc(t.Cases, func(one testCase) bool { return selection(t.Name, one.Name) }) {
		return nil
	}

	whole := func(status Status, why string) []Outcome {
		return []Outcome{{At: s.locate(path), Group: t.Name, Status: status, Why: why}}
	}

	if s.Skip || t.Skip {
		return whole(Skipped, markedSkip)
	}

	var pipeline gatekeeper.Pipeline

	constraint, err := s.constraint(t, options)
	if err == nil && t.Expansion != "" {
		err = s.addExpansions(t.Expansion, &pipeline)
	}

	switch {
	case t.Invalid && errors.Is(err, gatekeeper.ErrSchema):
		return whole(Passed, "")
	case err != nil:
		return []Outcome{whole(Failed, "")[0].failed(err)}
	case t.Invalid:
		return whole(Failed, "the Constraint is valid, and the test expects its schema to refuse it")
	case constraint.Obstacle() != "":
		return whole(Skipped, constraint.Obstacle())
	case len(t.Cases) == 0:
		return whole(Skipped, "it has no case")
	}

	var outcomes []Outcome

	for i, one := range t.Cases {
		if !selection(t.Name, one.Name) {
			continue
		}

		outcome := Outcome{At: s.locate(path.Key("cases").Index(i)), Group: t.Name, Name: one.Name}

		if one.Skip {
			outcome.Status, outcome.Why = Skipped, markedSkip
		} else if err := s.runCase(ctx, constraint, &pipeline, one); err != nil {
			outcome = outcome.failed(err)
		}

		outcomes = append(outcomes, outcome)
	}

	return outcomes
}

const markedSkip = "it is marked skip"

func (s *suite) locate(path fieldpath.Path) finding.Location {
	return finding.Location{File: s.doc.File, Position: s.doc.YAML.Locate(path)}
}

func (s *suite) constraint(t test, options checker.PolicyOptions) (*gatekeeper.Constraint, error) {
	doc, err := s.readOne("template", t.Template)
	if err != nil {
		return nil, err
	}

	template, err := gatekeeper.NewTemplate(doc, options)
	if err != nil {
		return nil, err
	}

	if doc, err = s.readOne("constraint", t.Constraint); err != nil {
		return nil, err
	}

	return template.NewConstraint(doc, options)
}

func (s *suite) addExpansions(name string, pipeline *gatekeeper.Pipeline) error {
	docs, err := s.read("expansion", name)
	for i := 0; err == nil && i < len(docs); i++ {
		err = pipeline.Add(docs[i])
	}

	if err == nil && !pipeline.HasExpansions() {
		return fmt.Errorf("the expansion %s holds no ExpansionTemplate", name)
	}

	return err
}

// read returns the objects in the file that a key of the suite names.
func (s *suite) read(key, name string) ([]document.Document, error) {
	if name == "" {
		return nil, fmt.Errorf("%s must name a file", key)
	}

	path := filepath.Join(filepath.Dir(s.doc.File), name)
	if err := s.checkout.Check(path); err != nil {
		return nil, err
	}

	docs, err := enforced.ReadFile(path, "")
	if err == nil && len(docs) == 0 {
		return nil, fmt.Errorf("the %s %s holds no object", key, name)
	}

	for _, doc := range docs {
		if doc.Class != document.Object {
			return nil, doc.Wrap(errors.New("want an object with apiVersion and kind"))
		}
	}

	return docs, err
}

func (s *suite) readOne(key, name string) (document.Document, error) {
	docs, err := s.read(key, name)
	if err != nil {
		return document.Document{}, err
	}

	if len(docs) > 1 {
		return document.Document{}, fmt.Errorf("the %s %s holds %d objects; want one", key, name, len(docs))
	}

	return docs[0], nil
}
