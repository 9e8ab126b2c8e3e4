package kustomize

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// definition is an object as a resource or a generator brings it in. It is known without a replay.
type definition struct {
	identity

	step *step
	mark string
}

// inventory lists the objects of a resource's file.
type inventory struct {
	objects []identity
	bytes   int
}

// inventory keeps none of the file's documents, since most are never needed again.
func (b *Builder) inventory(file string) inventory {
	return b.inventories.get(file, func() (found inventory) {
		if info, err := b.Input.Tree.Stat(file); err == nil {
			found.bytes = int(info.Size())
		}

		for _, doc := range document.Peek(b.Input.Tree, file) {
			found.objects = append(found.objects, identity{
				APIVersion: doc.Text("apiVersion"), Kind: doc.Kind(),
				Namespace: doc.Namespace(), Name: doc.Name(),
			})
		}

		return found
	})
}

// findDefinitions indexes a build's definitions by name.
func (b *Build) findDefinitions() map[string][]definition {
	byName := map[string][]definition{}

	add := func(one definition) {
		if !slices.ContainsFunc(byName[one.Name], func(other definition) bool { return other.mark == one.mark }) {
			byName[one.Name] = append(byName[one.Name], one)
		}
	}

	for _, s := range b.builder.stepsBelow(b.top) {
		switch {
		case b.isLeftOut(s):
		case s.isResource() && len(s.files) > 0:
			for _, id := range b.builder.inventory(s.files[0]).objects {
				add(definition{identity: id, step: s, mark: mark{identity: id, File: s.files[0]}.String()})
			}
		case s.creates():
			add(definition{identity: s.generates(), step: s, mark: s.mark()})
		}
	}

	for _, marked := range slices.Sorted(maps.Keys(b.rendered)) {
		one := b.rendered[marked]
		add(definition{identity: identity{Kind: one.Kind(), Namespace: one.Namespace(), Name: one.Name()}, step: one.step, mark: marked})
	}

	return byName
}

// generates returns the identity that a generator gives its object, before the hash.
func (s *step) generates() identity {
	id := identity{Kind: "ConfigMap", Namespace: terms.Text(s.term(), "namespace"), Name: terms.Text(s.term(), "name")}
	if s.is("secretGenerator") {
		id.Kind = "Secret"
	}

	return id
}

// isGenerated reports whether a generator creates an object, or gives it data.
func (b *Build) isGenerated(id identity) bool {
	names := b.earlierNames(id.Name)

	return slices.ContainsFunc(b.builder.stepsBelow(b.top), func(s *step) bool {
		return s.isGenerator() && s.generates().Kind == id.Kind && slices.Contains(names, s.generates().Name)
	})
}

// definitionsOf returns the definitions from which a built object may have its name, the likeliest first.
func (b *Build) definitionsOf(wanted identity) []definition {
	var inNamespace, others []definition

	for _, name := range b.earlierNames(wanted.Name) {
		for _, one := range b.definitions()[name] {
			if one.Kind == wanted.Kind && one.Namespace == wanted.Namespace {
				inNamespace = append(inNamespace, one)
			} else if one.Kind == wanted.Kind {
				others = append(others, one)
			}
		}
	}

	if inNamespace == nil && others == nil {
		return b.onlyDefinitionOf(wanted.Kind)
	}

	return append(inNamespace, others...)
}

// onlyDefinitionOf finds an object that a patch or a replacement has renamed, if the build defines no other of its kind.
func (b *Build) onlyDefinitionOf(kind string) []definition {
	var found []definition

	for _, named := range b.definitions() {
		for _, one := range named {
			if one.Kind == kind {
				found = append(found, one)
			}
		}
	}

	// A plugin may generate these, and is no definition.
	if len(found) > 1 || kind == "ConfigMap" || kind == "Secret" {
		return nil
	}

	return found
}

var contentHash = regexp.MustCompile(`-[a-z0-9]{10}$`)

// earlierNames returns a name, and what is left of it without a generator's hash and any of the build's prefixes and suffixes.
func (b *Build) earlierNames(name string) []string {
	names := slices.Compact([]string{name, contentHash.ReplaceAllString(name, "")})

	for i := 0; i < len(names); i++ {
		for _, one := range b.affixes() {
			if rest := strings.TrimSuffix(strings.TrimPrefix(names[i], one.prefix), one.suffix); !slices.Contains(names, rest) {
				names = append(names, rest)
			}
		}
	}

	return names
}

// affix holds a namePrefix or a nameSuffix.
type affix struct{ prefix, suffix string }

func (b *Build) findAffixes() []affix {
	var affixes []affix

	for _, s := range b.builder.stepsBelow(b.top) {
		if s.is("namePrefix") {
			affixes = append(affixes, affix{prefix: terms.Text(s.term())})
		} else if s.is("nameSuffix") {
			affixes = append(affixes, affix{suffix: terms.Text(s.term())})
		}
	}

	return affixes
}
