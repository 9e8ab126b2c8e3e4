package diff

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/secret"
	"github.com/fleetvet/fleetvet/internal/terms"
)

// Report is what fleetvet diff prints. It holds no Secret's value.
type Report struct {
	Objects []Object  `json:"objects"`
	Unbuilt []Unbuilt `json:"unbuilt"`
}

// Action says what happens to an object in the input.
type Action string

// The actions.
const (
	Removed Action = "removed"
	Changed Action = "changed"
	Added   Action = "added"
	Moved   Action = "moved"
)

// Object is one that a change affects, in one deployment.
type Object struct {
	Action     Action `json:"action"`
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name"`
	// Deployment is its home, and From the one that it had.
	Deployment string `json:"deployment"`
	From       string `json:"from,omitempty"`
	// Cluster is the directory of its Flux or Argo CD, and Destination the cluster to which that deploys it.
	Cluster     string `json:"cluster,omitempty"`
	Destination string `json:"destination,omitempty"`
	// IsDeleted says that its tool deletes the stored object.
	IsDeleted bool     `json:"deleted"`
	Effects   []Effect `json:"effects,omitempty"`
	Fields    []Field  `json:"fields,omitempty"`
}

// Effect is something that follows from a change. Only a rule's finding has a Rule and a Severity.
type Effect struct {
	Message  string           `json:"message"`
	Rule     string           `json:"rule,omitempty"`
	Severity finding.Severity `json:"severity,omitempty"`
}

// Unbuilt is a part of the input that could not be read or built.
type Unbuilt struct {
	// Revision is "base", "change" or "both".
	Revision string `json:"revision"`
	File     string `json:"file"`
	Reason   string `json:"reason"`
	Message  string `json:"message"`
	// IsAffected says that the change may concern it: one revision alone has it, or its declaration or one of its files changes.
	IsAffected bool `json:"affected"`
}

// HasChanges reports whether the revisions differ, or may.
func (r *Report) HasChanges() bool {
	return len(r.Objects) > 0 || slices.ContainsFunc(r.Unbuilt, func(one Unbuilt) bool { return one.IsAffected })
}

// Report describes each change, with the effects that a function gives for it. Both of its documents are loaded by then.
func (c *Comparison) Report(ctx context.Context, effects func(*Change) ([]Effect, error)) (*Report, error) {
	var present []*Entry

	// A generated object is compared with the one that had another hash.
	predecessors := map[Key]*Entry{}

	for _, change := range c.Changes {
		if present = append(present, change.New); change.New == nil && document.HashSuffix.MatchString(change.Old.Name) {
			predecessors[unhashed(change.Old)] = change.Old
		}
	}

	if err := c.Now.load(ctx, present); err != nil {
		return nil, err
	}

	c.learnSecrets()

	report := &Report{Objects: []Object{}, Unbuilt: c.unbuilt()}

	for _, change := range c.Changes {
		object := c.describe(change, cmp.Or(change.Old, predecessors[unhashed(change.Entry())]))

		more, err := effects(change)
		if err != nil {
			return nil, err
		}

		if object.Effects = append(object.Effects, more...); object.Action != "" {
			report.Objects = append(report.Objects, object)
		}
	}

	return report, nil
}

func unhashed(one *Entry) Key {
	key := one.Key
	key.Name = document.HashSuffix.ReplaceAllString(key.Name, "")

	return key
}

// learnSecrets adds the Secrets that lie inside other objects, and the hash in each generated Secret's name, from which a weak value can be guessed.
func (c *Comparison) learnSecrets() {
	for _, one := range slices.Concat(c.Then.objects, c.Now.objects) {
		if one.Doc != nil {
			c.Now.Secrets.LearnInput(one.Doc.Value)
		}

		if one.Kind == "Secret" {
			c.Now.Secrets.Add("", document.HashSuffix.FindAllString(one.Name, 1)...)
		}
	}
}

// describe leaves the action out if nothing differs that is deployed.
func (c *Comparison) describe(change *Change, old *Entry) Object {
	one, v := change.Entry(), c.Now
	if change.New == nil {
		v = c.Then
	}

	object := Object{
		APIVersion: one.APIVersion, Kind: one.Kind, Namespace: one.Doc.Namespace(), Name: cmp.Or(one.Name, one.Doc.Text("metadata", "generateName")),
		Deployment: one.Home, IsDeleted: change.IsDeleted,
	}
	if one.Kind == "Secret" {
		object.Name = document.HashSuffix.ReplaceAllString(object.Name, secret.Mask)
	}

	if v.isOwned(one.Home) {
		name := v.owners[one.Home].Cluster.Name
		object.Cluster, object.Destination = v.Current(name), strings.TrimSpace(strings.TrimPrefix(one.Doc.Cluster, name))
	}

	if change.New != nil {
		found := fields{secrets: v.Secrets, root: content(one)}
		found.compare(nil, nil, content(old), found.root)
		object.Fields = found.found
	}

	switch {
	case change.Old == nil:
		object.Action = Added
	case change.New == nil:
		object.Action = Removed
	case old.Home != one.Home:
		object.Action, object.From = Moved, old.Home
	case object.Fields != nil || change.IsDeleted:
		object.Action = Changed
	}

	if change.How != "" && change.New != nil {
		object.Effects = []Effect{{Message: "it is " + change.How + ", and created again"}}
	} else if change.How != "" {
		object.Effects = []Effect{{Message: "it is " + change.How}}
	}

	return object
}

// content returns an object without SOPS' own key, which no cluster gets, or nil.
func content(one *Entry) *ast.Term {
	if one == nil {
		return nil
	}

	return terms.Without(ast.NewTerm(one.Doc.Value), "sops")
}

// unbuilt lists the holes of both revisions.
func (c *Comparison) unbuilt() []Unbuilt {
	isChanged, all := map[Key]bool{}, map[[3]string]Unbuilt{}
	for _, change := range c.Changes {
		isChanged[change.Entry().Key] = true
	}

	for revision, v := range map[string]*Inventory{"base": c.Then, "change": c.Now} {
		for home, holes := range v.holes {
			isEdited := len(holes) > 0 && !maps.Equal(c.Then.digests(home), c.Now.digests(home))

			for _, left := range holes {
				file := v.Current(left.At.File)
				id := [3]string{file, left.Reason.ID, v.Secrets.Text(file, v.Current(left.Message))}

				one := all[id]
				if one.Revision = cmp.Or(one.Revision, revision); one.Revision != revision {
					one.Revision = "both"
				}

				// A deployed build that fails may declare whatever else has changed.
				mayHide := left.Reason == finding.NotBuilt && v.isOwned(home) && !v.Filled[home] && len(c.Changes) > 0

				one.IsAffected = one.IsAffected || isEdited || mayHide ||
					v.isOwned(home) && isChanged[Key{v.parentOf(home), v.owners[home].Doc.Ref().Defaulted()}]
				one.File, one.Reason, one.Message = id[0], id[1], id[2]
				all[id] = one
			}
		}
	}

	list := []Unbuilt{}

	for _, id := range slices.SortedFunc(maps.Keys(all), func(a, b [3]string) int { return slices.Compare(a[:], b[:]) }) {
		one := all[id]
		one.IsAffected = one.IsAffected || one.Revision != "both"
		list = append(list, one)
	}

	return list
}

// digests returns those of the nodes that leave holes in a home.
func (v *Inventory) digests(home string) map[finding.Digest]bool {
	all := map[finding.Digest]bool{}

	for _, left := range v.holes[home] {
		if left.digest != nil {
			all[left.digest()] = true
		}
	}

	return all
}
