package checker

import (
	"cmp"
	"context"
	"maps"
	"runtime"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/cluster/neighbours"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/document"
)

// Ref names an object. Without a Name it stands for all of its kind.
type Ref struct{ Kind, Name string }

// Facts is the little that a checker keeps of a document until Finish.
type Facts struct {
	Ref
	// Seeks lists the objects that this one must be compared with.
	Seeks []Ref
	// Offers lists further names under which it may be sought, such as that of the Secret which is made of it.
	Offers []Ref
	// Seekers names the rules that seek them.
	Seekers []string
	// IsIdle says that the document needs no comparison unless the run holds a kind that it seeks. Its Values wait for that.
	IsIdle bool
	Values []*ast.Term
}

// Names returns all under which the document may be sought.
func (f *Facts) Names() []Ref { return append(slices.Clip(f.Offers), f.Ref) }

// Subject is a document that was checked. To save memory it is not kept, but can be loaded again.
type Subject struct {
	*Facts
	File string
	// Order is that of its node.
	Order, Line int
	// Scope is that of its Origin.
	Scope string
	// Cluster is shared by the scopes that are known to be deployed together. It may be "".
	Cluster string
	// StoredIn is the namespace of an object that an audit found in a cluster. It is nil for any other.
	StoredIn *string
	// Surroundings are zero in an audit.
	Surroundings
	// Unit loads it, and Index is its place among the unit's documents.
	Unit  *deploy.Unit
	Index int
}

// Surroundings say how much the run has seen around a subject, and so what it means that an object is not there.
type Surroundings struct {
	// Build is its scope or, for the output of a HelmRelease, the scope which holds that.
	Build string
	// IsBuildWhole says that nothing of that build, or of its releases, failed or was left out.
	IsBuildWhole bool
	// IsInputWhole says that the run has followed all the declarations of a repository that deploys its own files.
	IsInputWhole bool
	// LeftOutBy holds, for an object that is not deployed, the scopes of the builds that could list it.
	LeftOutBy []string
}

// Place says where the subject is deployed.
func (s Subject) Place() neighbours.Place {
	return neighbours.Place{Cluster: s.Cluster, Scope: s.Scope, File: s.File}
}

// Reload calls visit, on every core, with the index and the document of each subject. It loads each unit once.
func Reload(ctx context.Context, target *cluster.Target, subjects []Subject, visit func(int, document.Document) error) error {
	byUnit := map[*deploy.Unit][]int{}
	for i, subject := range subjects {
		byUnit[subject.Unit] = append(byUnit[subject.Unit], i)
	}

	// By subject, so that the error does not depend on the order of the workers.
	errs := make([]error, len(subjects))

	deploy.Spread(ctx, runtime.GOMAXPROCS(0), slices.Collect(maps.Keys(byUnit)), func(ctx context.Context, load *deploy.Unit) []*deploy.Unit {
		docs := (*load)(ctx, target).Documents

		for _, i := range byUnit[load] {
			doc := document.NewUnreadable(subjects[i].File, 0, "the file changed while it was checked")
			if subjects[i].Index < len(docs) {
				doc = docs[subjects[i].Index]
			}

			errs[i] = doc.Wrap(visit(i, doc))
		}

		return nil
	})

	return cmp.Or(ctx.Err(), cmp.Or(errs...))
}
