package diff

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/cluster/crd"
	"github.com/fleetvet/fleetvet/internal/deploy/gitops"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// unlisted returns the new file or directory that holds an added object, if the kustomization above it leaves that out, or nil.
func (c *Comparison) unlisted(change *Change) *document.Unlisted {
	added, path := change.New, change.Entry().Home
	if _, isBuild := c.Now.kustomizations[path]; change.Old != nil || !isBuild && added.Subject.Scope != "" || !isBuild && c.isForAnotherTool(added) {
		return nil
	}

	for _, dir := range files.Above(path) {
		above, isFound := c.Now.kustomizations[dir]

		switch name := filepath.Base(path); {
		case c.Then.paths[path]:
			return nil
		case !isFound:
			path = dir
		case regexp.MustCompile(`(?m)(^|[^\w.-])` + regexp.QuoteMeta(strings.ToValidUTF8(name, "")) + `($|[^\w.-])`).Match(above.YAML.Text()),
			// An Application that comes with the kustomization is there to deploy it.
			path == added.Subject.File && gitops.IsDeclaration(*added.Doc) && !c.Then.paths[dir],
			!listsAnother(above, path != added.Subject.File):
			return nil
		default:
			return &document.Unlisted{Entry: name, Kustomization: above.File}
		}
	}

	return nil
}

func isUnusedPatch(doc document.Document) bool {
	return doc.Class == document.Object && !doc.IsDeployed() &&
		slices.ContainsFunc(doc.Gaps, func(gap document.Gap) bool { return gap.Reason == finding.Undeployed })
}

// addedPatches returns the unused patches that the base lacks, under any name.
func (c *Comparison) addedPatches() (added []*Change) {
	for _, patch := range c.Now.patches {
		if !slices.ContainsFunc(c.Then.patches, func(old *Entry) bool { return old.digest == patch.digest }) {
			added = append(added, &Change{Pair: Pair{New: patch}})
		}
	}

	return added
}

// listsAnother reports whether a kustomization has resources, or some in a directory below its own, which a base with overlays there has not.
func listsAnother(kustomization document.Document, inDirectory bool) bool {
	return slices.ContainsFunc(terms.Items(ast.NewTerm(kustomization.Value), "resources"), func(item *ast.Term) bool {
		first, _, _ := strings.Cut(strings.TrimPrefix(terms.Text(item), "./"), "/")

		return !inDirectory || !strings.ContainsAny(first, ".:")
	})
}

// isForAnotherTool reports whether the base has objects of a custom kind, and builds none of them, as with the entries of a catalog.
func (c *Comparison) isForAnotherTool(added *Entry) bool {
	isBuilt, isKnown := c.Then.builtKinds[added.GroupKind]

	return isKnown && !isBuilt && crd.IsCustom(added.Group)
}
