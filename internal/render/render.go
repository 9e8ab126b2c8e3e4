// Package render prints the objects that would be deployed, for fleetvet render.
package render

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/gitops"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/printable"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// Output is what the sources loaded, sorted by what becomes of it.
type Output struct {
	// Objects are in the order of their scopes.
	Objects []document.Document
	// Failures say what should have been built or read, and was not.
	Failures []string
	// Omissions say what cannot be built offline, such as a remote base.
	Omissions []string
}

// Of picks the deployed objects from a batch. Patches, kustomizations and values are not deployed.
func Of(batch deploy.Output) Output {
	var output Output

	for _, doc := range batch.Documents {
		switch {
		case doc.Notes.Failure != nil && doc.Gaps != nil:
			// Other values may mend it, so it is among the omissions.
		case doc.Notes.Failure != nil:
			output.Failures = append(output.Failures, describe(doc.Start(), doc.Notes.Failure.Reason))
		case len(doc.Notes.Faults) > 0:
			fault := doc.Notes.Faults[0]
			output.Failures = append(output.Failures, describe(doc.Locate(fault.Path), fault.Reason))
		case doc.Class == document.Encrypted:
			output.Omissions = append(output.Omissions, describe(doc.Start(), "SOPS-encrypted document"))
		case doc.IsDeployed():
			output.Objects = append(output.Objects, doc)
		}
	}

	for _, left := range batch.Unchecked {
		if !left.Reason.Harmless {
			output.Omissions = append(output.Omissions, describe(left.At, cmp.Or(left.Message, left.Reason.ID)))
		}
	}

	slices.SortStableFunc(output.Objects, func(a, b document.Document) int { return cmp.Compare(a.Origin.Scope(), b.Origin.Scope()) })
	slices.Sort(output.Omissions)

	output.Failures, output.Omissions = slices.Compact(output.Failures), slices.Compact(output.Omissions)

	return output
}

// AsApplied leaves out what Argo CD does not send: all but the last copy of an object, and the namespace of a kind that has none.
func AsApplied(objects []document.Document, target *cluster.Target) (applied []document.Document) {
	isGlobal, seen := map[schema.GroupKind]bool{}, map[string]bool{}

	for _, crd := range target.Objects.OfKind(cluster.CRD) {
		spec := terms.At(ast.NewTerm(crd.Value), "spec")
		isGlobal[schema.GroupKind{Group: terms.Text(spec, "group"), Kind: terms.Text(spec, "names", "kind")}] = terms.Text(spec, "scope") == "Cluster"
	}

	for _, doc := range slices.Backward(objects) {
		isOfArgo := doc.Notes.Applied.Tool == document.ArgoCD
		if isOfArgo && (isGlobal[doc.Ref().GroupKind] || gitops.IsClusterScoped(doc)) {
			doc.Value = terms.Without(ast.NewTerm(doc.Value), "metadata", "namespace").Value
		}

		if key := fmt.Sprint(doc.Origin.Scope(), doc.Ref().Group, doc.Title()); !isOfArgo || doc.Name() == "" || !seen[key] {
			applied, seen[key] = append(applied, doc), true
		}
	}

	slices.Reverse(applied)

	return applied
}

func describe(at finding.Location, message string) string {
	if at.Line == 0 {
		return fmt.Sprintf("%s: %s", at.File, message)
	}

	return fmt.Sprintf("%s:%d: %s", at.File, at.Line, message)
}

// Write prints the objects as a YAML stream. A 64-bit integer keeps every digit.
func Write(w io.Writer, objects []document.Document) error {
	out := bufio.NewWriter(w)

	for _, doc := range objects {
		value, err := ast.JSON(doc.Value)
		if err != nil {
			return doc.Wrap(err)
		}

		text, err := yaml.Marshal(value)
		if err != nil {
			return doc.Wrap(err)
		}

		fmt.Fprintln(out, "---")

		if scope := doc.Origin.Scope(); scope != "" {
			fmt.Fprintln(out, "# Scope:", printable.Text(scope))
		}

		fmt.Fprintf(out, "# Source: %s\n%s", printable.Text(doc.File), text)
	}

	return out.Flush()
}
