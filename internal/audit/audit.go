// Package audit says what the admission webhook would answer if each stored object were created again.
// It sends each one through the webhook's own reviewer, and then runs the rules across objects.
package audit

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/fleetvet/fleetvet/internal/admission"
	"github.com/fleetvet/fleetvet/internal/check"
	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/checker/rules"
	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/source"
)

// Store holds the objects to audit: a Cluster or a Dump.
type Store interface {
	// survey is called once, before units.
	survey(context.Context, Namespaces) (survey, error)
	// units calls visit for each few objects, and returns what it could not read. It stops when the context ends.
	units(ctx context.Context, visit func(source.Unit)) []finding.Unchecked
}

// survey is what a store knows before any object is reviewed.
type survey struct {
	// name completes "12 objects from ...". It is "" for files, which are counted.
	name  string
	files []string
	// kubernetes is zero if the store does not tell.
	kubernetes  cluster.Version
	definitions []cluster.Object
}

// Namespaces chooses among them. Cluster-scoped objects are always chosen.
type Namespaces struct {
	// Include, if set, lists the only ones to audit. It wins over Exclude.
	Include, Exclude []string
}

func (n Namespaces) covers(namespace string) bool {
	if len(n.Include) > 0 {
		return namespace == "" || slices.Contains(n.Include, namespace)
	}

	return namespace == "" || !slices.Contains(n.Exclude, namespace)
}

// Options say what to audit, and as which webhook.
type Options struct {
	Store      Store
	Namespaces Namespaces
	Config     *config.Config
	Policies   checker.PolicyOptions
}

// Result is that of a check in which an error is a finding that would deny.
type Result struct {
	*check.Result
	// Exempt counts the objects that were read and not reviewed, by the reason.
	Exempt map[Exemption]int

	// namespaces has those of the reviewed objects, by title.
	namespaces map[string]string
}

// Exemption says why the webhook would not check an object. It completes "12 objects ...".
type Exemption string

const (
	madeByAgones Exemption = "made by Agones"
	beingDeleted Exemption = "being deleted"
	notChosen    Exemption = "in namespaces left out"
	notMatched   Exemption = "outside the admission settings"
)

// Run audits the store. Its result does not depend on the number of processors.
func Run(ctx context.Context, options Options) (*Result, error) {
	known, err := options.Store.survey(ctx, options.Namespaces)
	if err != nil {
		return nil, err
	}

	a, err := newAuditor(ctx, options, known)
	if err != nil {
		return nil, err
	}

	workers, running := errgroup.WithContext(ctx)
	workers.SetLimit(runtime.GOMAXPROCS(0))

	// Go waits for a free worker, so the store is read no faster than it is reviewed.
	unread := options.Store.units(running, func(unit source.Unit) {
		workers.Go(func() error { return a.unit(running, unit) })
	})

	if err := cmp.Or(workers.Wait(), ctx.Err()); err != nil {
		return nil, err
	}

	if err := a.compare(ctx); err != nil {
		return nil, err
	}

	a.found.Files, a.found.Unchecked = append(a.found.Files, known.files...), append(a.found.Unchecked, unread...)
	a.found.SettleStored()

	return &Result{Result: a.found, Exempt: a.exempt, namespaces: a.namespaces}, nil
}

// auditor gathers what the workers find.
type auditor struct {
	Options
	target   *cluster.Target
	reviewer *admission.Reviewer
	builtIn  *rules.Checker
	// isLive says that the objects come from a cluster, so each is its own file, and none can be read again.
	isLive bool

	mutex      sync.Mutex
	found      *check.Result
	exempt     map[Exemption]int
	namespaces map[string]string
	subjects   []checker.Subject
}

func newAuditor(ctx context.Context, options Options, known survey) (*auditor, error) {
	a := &auditor{
		Options: options, isLive: known.name != "",
		found: &check.Result{From: known.name}, exempt: map[Exemption]int{}, namespaces: map[string]string{},
	}

	a.assume(known.kubernetes)

	target, err := check.Target(ctx, a.Config)
	if err != nil {
		return nil, err
	}

	a.Policies.Webhook, a.Policies.Anonymous = true, true

	checkers, err := check.Checkers(ctx, a.Config, a.Policies)
	if err != nil {
		return nil, err
	}

	for i, one := range checkers {
		checkers[i] = recorded{one}
	}

	a.target = target.With(known.definitions...)
	a.reviewer = admission.NewReviewer(a.Config, a.target, checkers)
	a.builtIn, err = rules.New(a.Config)

	return a, err
}

// assume takes the cluster's version, unless the configuration names one, as it would for the webhook.
func (a *auditor) assume(running cluster.Version) {
	if running == (cluster.Version{}) {
		return
	}

	a.Config = a.Config.Assuming(cluster.Profile{Kubernetes: cluster.KubernetesReleases.Nearest(running)})

	if used := a.Config.Profile().Kubernetes; used != running {
		a.found.Assumed = fmt.Sprintf("Kubernetes %s, though the cluster runs %s", used, running)
	}
}

func (a *auditor) unit(ctx context.Context, load source.Unit) error {
	batch := load(ctx, a.target)

	a.record(func() { a.found.Unchecked = append(a.found.Unchecked, batch.Unchecked...) })

	for i, doc := range batch.Documents {
		if err := a.object(ctx, doc, checker.Subject{Unit: &load, Index: i}); err != nil {
			return doc.Wrap(err)
		}
	}

	return nil
}

func (a *auditor) object(ctx context.Context, doc document.Document, subject checker.Subject) error {
	if isObject, err := validate(doc); !isObject {
		return err
	}

	exemption, err := a.review(ctx, doc)
	if err != nil {
		return err
	}

	if exemption != "" {
		a.record(func() { a.exempt[exemption]++ })
	}

	// No stored object refers to what Agones made, which is most of a cluster.
	if exemption == madeByAgones {
		return nil
	}

	return a.keep(ctx, doc, subject)
}

func (a *auditor) record(change func()) {
	a.mutex.Lock()
	defer a.mutex.Unlock()

	change()
}
