package rules

import (
	"cmp"
	"fmt"

	"github.com/open-policy-agent/opa/v1/ast"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/terms"
)

func ambiguousNamespaceOf(doc document.Document) finding.Unchecked {
	return finding.Unchecked{
		Reason: finding.AmbiguousNamespace, Object: doc.Ref(), At: doc.Start(),
		Message: fmt.Sprintf("the input has conflicting or too many Namespaces, LimitRanges or ResourceQuotas for %s", doc.Title()),
	}
}

// governingKinds are the lists under input.source.namespace.
var governingKinds = map[string]schema.GroupKind{"itself": cluster.Namespace, "limit_ranges": cluster.LimitRange, "quotas": cluster.ResourceQuota}

// addNamespace tells the rules what governs a document that holds a Pod or a claim. Each object is {value, stored}.
func addNamespace(notes ast.Object, target *cluster.Target, doc document.Document, scanned *ast.Term) error {
	if target == nil || target.Namespaces.IsEmpty() && target.SDKNamespaces == nil || doc.IsPartial() || doc.Stage == document.Ingredient ||
		terms.At(scanned, "nodes", "PodSpec") == nil && terms.At(scanned, "nodes", "PersistentVolumeClaim") == nil {
		return nil
	}

	namespace := ast.NewObject()

	for name, kind := range governingKinds {
		objects, isCertain := target.Namespaces.Governing(kind, doc)
		if !isCertain {
			// A quota depends on the defaults of a LimitRange, so nothing is compared.
			namespace = ast.NewObject(ast.InternedItem("ambiguous", true))

			break
		}

		entries := make([]*ast.Term, len(objects))

		for i, object := range objects {
			typed, err := scan(ast.NewTerm(object.Value))
			if err != nil {
				return err
			}

			entries[i] = ast.ObjectTerm(ast.Item(ast.InternedTerm("value"), terms.At(typed, "object")), ast.InternedItem("stored", object.Stored))
		}

		if len(entries) > 0 {
			namespace.Insert(ast.InternedTerm(name), ast.ArrayTerm(entries...))
		}
	}

	account := cmp.Or(target.SDKAccount, "agones-sdk")
	if len(target.Objects.Named(schema.GroupKind{Kind: "ServiceAccount"}, doc.Namespace(), account)) > 0 {
		namespace.Insert(ast.InternedTerm("holds_sdk_account"), ast.InternedTerm(true))
	}

	notes.Insert(ast.InternedTerm("namespace"), ast.NewTerm(namespace))

	return nil
}
