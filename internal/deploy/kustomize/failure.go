package kustomize

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"sort"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/fieldpath"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/secret"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// The limits on a build. kustomize reads a kustomization again for each way that leads to it.
const (
	maxDepth      = 64
	maxInclusions = 5000
)

// failure says why a build gave nothing.
type failure struct {
	// step is nil if no single one is the cause.
	step *step
	// within is the kustomization that was built when the step failed.
	within *kustomization
	reason string
	// isReported says that a rule reports the cause in the file itself.
	isReported bool
}

// checkStructure finds the faults that need no build.
func (b *Build) checkStructure() *failure {
	var (
		inclusions int
		visit      func(chain []*kustomization) *failure
	)

	visit = func(chain []*kustomization) *failure {
		k := chain[len(chain)-1]
		if k.invalid != nil {
			return b.newFailure(k.invalid, k.invalid.fault)
		}

		if k.isEmpty && !k.isEdited {
			return b.newFailure(&step{owner: k}, filepath.Base(k.file)+" is empty")
		}

		for _, s := range k.steps {
			inner := b.builder.kustomization(s.dir)

			switch start := slices.IndexFunc(chain, func(outer *kustomization) bool { return outer.dir == s.dir }); {
			case b.isLeftOut(s):
			case s.fault != "":
				return b.newFailure(s, s.fault)
			case inner == nil:
			case inner.isComponent && s.isResource():
				return b.newFailure(s, b.builder.Input.Name(inner.dir)+" is a Component, so it belongs under components")
			case start >= 0:
				var cycle []string
				for _, member := range append(slices.Clone(chain[start:]), inner) {
					cycle = append(cycle, b.builder.Input.Name(member.dir))
				}

				return b.newFailure(s, "the kustomizations form a cycle: "+strings.Join(cycle, " includes "))
			case len(chain) >= maxDepth:
				return b.newFailure(s, fmt.Sprintf("the kustomizations are nested more than %d deep, which is fleetvet's limit", maxDepth))
			case inclusions >= maxInclusions:
				return b.newFailure(nil, fmt.Sprintf("it includes kustomizations more than %d times, which is fleetvet's limit", maxInclusions))
			default:
				inclusions++

				if found := visit(append(chain, inner)); found != nil {
					return found
				}
			}
		}

		return nil
	}

	return visit([]*kustomization{b.top})
}

// explain finds the first step with which the build fails.
func (b *Build) explain(built state) *failure {
	// Each replay could take as long again.
	if built.isStopped {
		return b.newFailure(nil, built.err)
	}

	if found := b.firstFailure(b.top, built.err); found != nil {
		return found
	}

	// Replays leave out vars, so a failure that none of them shows may come from one.
	for _, s := range b.builder.stepsBelow(b.top) {
		if s.is("vars") && !b.dropped[s] && strings.Contains(built.err, terms.Text(s.term(), "name")) {
			return b.newFailure(s, built.err)
		}
	}

	return b.newFailure(nil, built.err)
}

// firstFailure returns nil if the kustomization builds. The hint is kustomize's error.
func (b *Build) firstFailure(k *kustomization, hint string) *failure {
	steps := b.sequence(k)

	// The hint names each base on the way to the cause, so only the innermost needs a replay.
	for _, s := range steps {
		if inner := b.builder.kustomization(s.dir); inner != nil && !inner.isComponent && s.isResource() && strings.Contains(hint, "accumulation of path '"+s.dir+"'") {
			if found := b.firstFailure(inner, hint); found != nil {
				return found
			}
		}
	}

	if b.replay(k, steps).err == "" {
		return nil
	}

	count := sort.Search(len(steps), func(count int) bool { return b.replay(k, steps[:count]).err != "" })
	reason := b.replay(k, steps[:count]).err

	if count == 0 {
		whole := &step{owner: k}
		if k.options["openapi"] != nil {
			whole.path = fieldpath.New("openapi")
		}

		return b.newFailure(whole, reason)
	}

	s := steps[count-1]
	if inner := b.builder.kustomization(s.dir); inner != nil && !inner.isComponent && !s.is("components") {
		if found := b.firstFailure(inner, reason); found != nil {
			return found
		}
	}

	found := b.newFailure(s, reason)
	found.within = k

	return found
}

// wrappers match what kustomize puts around a cause at each level.
var wrappers = regexp.MustCompile(`(?s)^(.*(recursed (accumulation of|merging from) path|couldn't make target for path|merging resources from) '[^']*': ` +
	`|.*accumulating resources from '[^']*': |accumulating (resources|components): |accumulateDirectory: "|invalid Kustomization: (json: )?)+`)

// afterCause matches the second attempt, in which kustomize takes a file for a directory.
var afterCause = regexp.MustCompile(`(?s)'?: must build at directory.*`)

// goSyntax matches a generator's address, which differs between runs, and the struct that names its object.
var goSyntax = regexp.MustCompile(`merging from generator &\{[^}]*\}: |id resid\.ResId\{.*Kind:"(\w*)".*, Name:("[^"]*"), Namespace:"[^"]*"\}`)

// generatorInput matches where kustomize quotes a generator's literals, or the bytes of a line.
var generatorInput = regexp.MustCompile(`(?:literal sources .*: )?(invalid literal source ).*\b(, expected key=value)|\[[^\]]* .*\]`)

const maxReason = 400

func (b *Build) newFailure(s *step, reason string) *failure {
	// kustomize quotes the failure of a component.
	if strings.Contains(reason, `accumulateDirectory: "`) {
		reason = strings.ReplaceAll(strings.TrimRight(reason, `"\`), `\"`, `"`)
	}

	reason = goSyntax.ReplaceAllString(reason, "$1 $2")
	reason = wrappers.ReplaceAllString(afterCause.ReplaceAllString(reason, ""), "")
	reason = secret.Scrub(strings.Join(strings.Fields(reason), " "), b.secrets())
	if s != nil && s.is("secretGenerator") {
		reason = generatorInput.ReplaceAllString(reason, "${1}***$2")
	}

	reason = b.builder.Input.Tree.Mounts.Rename(reason, cmp.Or(s, &step{owner: b.top}).owner.dir)

	if workDir, err := b.builder.Input.Tree.Resolve("."); err == nil && !filepath.IsAbs(b.At.File) {
		reason = strings.ReplaceAll(reason, workDir+string(filepath.Separator), "")
	}

	if runes := []rune(reason); len(runes) > maxReason {
		reason = string(runes[:maxReason]) + "..."
	}

	return &failure{step: s, reason: reason, isReported: s != nil && b.isReportedInFile(s)}
}

// secrets returns what the steps that make or patch a Secret may give it.
func (b *Build) secrets() (values []string) {
	for _, k := range b.builder.reach(b.top) {
		if text, _ := files.ReadRegular(b.builder.Input.Tree, k.file); k.invalid != nil && secret.IsMentioned(text) {
			values = append(values, secret.Lines(string(text))...)
		}
	}
	for _, s := range b.builder.stepsBelow(b.top) {
		isSecret := s.is("secretGenerator") || secret.IsMentioned(s.value)
		if isSecret {
			values = append(values, secret.Lines(s.inline)...)

			for _, literal := range terms.Items(s.term(), "literals") {
				values = append(values, secret.Lines(terms.Text(literal))...)
			}
		}

		for _, file := range s.files {
			if text, _ := files.ReadRegular(b.builder.Input.Tree, file); isSecret || secretKind.Match(text) {
				values = append(values, secret.Lines(string(text))...)
			}
		}
	}

	return values
}

var secretKind = regexp.MustCompile(`(?m)^(kind: *Secret|stringData)\b|"kind": *"Secret"`)

// isReportedInFile reports whether the rules on files, as they are written, name the cause of a step's failure.
func (b *Build) isReportedInFile(s *step) bool {
	suspects := s.files
	if s == s.owner.invalid {
		suspects = []string{s.owner.file}
	}

	if s.isGenerator() {
		return false
	}

	for _, file := range suspects {
		for _, doc := range b.builder.read(file) {
			tag := s.path.In(doc.Value)
			isNewTag := len(s.path) == 3 && s.path.String() == "images["+s.path[1].String()+"].newTag" && tag != nil && ast.IsScalar(tag.Value)
			isLoaded := deploy.IsManifestName(file) && !files.IsFetched(b.builder.Input.Name(file)) && !b.builder.Input.Ignores(b.builder.Input.Name(file))

			if isLoaded && (isNewTag || doc.Class == document.Unreadable || doc.Class != document.Other && doc.Notes.Problems() != nil) {
				return true
			}
		}
	}

	return false
}

// dependsOnSkipped reports whether a step may fail only because something before it is left out.
func (b *Build) dependsOnSkipped(found *failure) bool {
	failing := found.step
	if found.isReported || failing.field == "" || failing.isResource() || failing.creates() || failing.fault != "" {
		return false
	}

	patches := b.builder.patchOf(failing)
	isJSONPatch := len(patches) > 0 && terms.Items(ast.NewTerm(patches[0].Value)) != nil

	return slices.ContainsFunc(b.builder.stepsBelow(cmp.Or(found.within, b.top)), func(left *step) bool {
		switch {
		case !b.isLeftOut(left):
			return false
		case !left.addsObjects():
			return true
		case isJSONPatch:
			// It fails only on an object that is there.
			return false
		case left.isGenerator() && len(patches) > 0:
			return slices.ContainsFunc(patches, func(patch document.Document) bool { return patch.Kind() == left.generates().Kind })
		default:
			return true
		}
	})
}

// failureDocument stands for the objects of a build that failed.
func (b *Build) failureDocument() document.Document {
	failed, places := document.Failure{Of: document.FailedKustomization, Reason: b.failure.reason}, []finding.Location{b.At}
	if s := b.failure.step; s != nil {
		failed.Path, places = s.path, b.locateFailure(s)
	}

	return document.NewRemark(document.Notes{Failure: &failed}, b.Scope, places...)
}

// locateFailure points at the operation of a JSON patch that the reason names, or else at the step.
func (b *Build) locateFailure(s *step) []finding.Location {
	entry := b.locateStep(s, nil)

	for _, patch := range b.builder.patchOf(s) {
		for i, operation := range terms.Items(ast.NewTerm(patch.Value)) {
			if pointer := terms.Text(operation, "path"); pointer != "" && slices.Contains(strings.FieldsFunc(b.failure.reason, isBetweenWords), pointer) {
				entry.Note = "which applies the patch"

				return []finding.Location{b.locateInPatch(s, patch, fieldpath.Path{}.Index(i).Key("path"), document.ValuePart), entry}
			}
		}
	}

	return []finding.Location{entry}
}

func isBetweenWords(char rune) bool { return strings.ContainsRune(` :"'\`, char) }
