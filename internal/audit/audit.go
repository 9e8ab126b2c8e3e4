// Package audit says what the admission webhook would answer if each stored object were created again.
// It sends each one through the webhook's own reviewer, and then runs the rules across objects.
package audit

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/fleetvet/fleetvet/internal/admission"
	"github.com/fleetvet/fleetvet/internal/check"
	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/checker/load"
	"github.com/fleetvet/fleetvet/internal/checker/rules"
	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/terms"
	"github.com/fleetvet/fleetvet/internal/triage"
)

// Store holds the objects to audit: a Cluster or a Dump.
type Store interface {
	survey(context.Context, scope) (survey, error)
}

// survey is what a store knows before any object is reviewed.
type survey struct {
	// name completes "12 objects from ...". It is "" for files, which are counted.
	name  string
	files []string
	// kubernetes is zero if the store does not tell.
	kubernetes  cluster.Version
	definitions []cluster.Object
	// namespaces has the labels of those that were read.
	namespaces map[string]labels.Set
	// inventory has them whole, for the policies that read them.
	inventory []cluster.Object
	// nodes give the objects, a few at a time.
	nodes     []*deploy.Node
	unchecked []finding.Unchecked
}

// learn notes the CRDs and Namespaces among the documents.
func (s *survey) learn(docs []document.Document) {
	for _, doc := range docs {
		switch object, _ := cluster.NewObject(doc); object.GroupKind() {
		case cluster.CRD:
			s.definitions = append(s.definitions, object)
		case cluster.Namespace:
			if s.namespaces == nil {
				s.namespaces = map[string]labels.Set{}
			}

			s.inventory = append(s.inventory, object)
			s.namespaces[object.Name] = labels.Merge(terms.Labels(object.Value), labels.Set{corev1.LabelMetadataName: object.Name})
		}
	}
}

// scope says which namespaces a store is asked about.
type scope struct {
	Namespaces
	// hasSelector says that their labels are needed.
	hasSelector bool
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
	*triage.Result
	// Exempt counts the objects that were read and not reviewed, by the reason.
	Exempt map[Exemption]int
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
	options.Policies.Webhook, options.Policies.Anonymous = true, true

	policies, err := load.Policies(ctx, options.Policies.Under(options.Config))
	if err != nil {
		return nil, err
	}

	hasSelector := len(options.Config.Admission().NamespaceRequirements()) > 0 || policies.Enforced.NeedsNamespaces()

	known, err := options.Store.survey(ctx, scope{Namespaces: options.Namespaces, hasSelector: hasSelector})
	if err != nil {
		return nil, err
	}

	a, err := newAuditor(ctx, options, known, policies)
	if err != nil {
		return nil, err
	}

	if err := a.reviewAll(ctx); err != nil {
		return nil, err
	}

	doubtful, err := a.confirmIncluded()
	if err != nil {
		return nil, err
	}

	if err := a.compare(ctx); err != nil {
		return nil, err
	}

	a.found.Files, a.found.Findings, a.found.Tallies = append(a.found.Files, known.files...), a.all.Findings, a.all.Tallies
	a.found.Unchecked = slices.Concat(a.all.Unchecked, known.unchecked, doubtful, a.untested())
	triage.Policy{Config: a.Config, Now: time.Now(), IsAdmission: true}.Settle(a.found)

	// The action decides the severity, whatever the configuration gives the rule.
	for i, found := range a.found.Findings {
		if a.found.Findings[i].Severity = finding.Warning; denies(found) {
			a.found.Findings[i].Severity = finding.Error
		}
	}

	return &Result{Result: a.found, Exempt: a.exempt}, nil
}

// auditor gathers what the workers find.
type auditor struct {
	Options
	target   *cluster.Target
	reviewer *admission.Reviewer
	builtIn  *rules.Checker
	known    survey

	mutex    sync.Mutex
	found    *triage.Result
	exempt   map[Exemption]int
	all      checker.Verdict
	reviewed map[finding.Ref]bool
	// inhabited has the namespaces of all objects.
	inhabited map[string]bool
	subjects  []checker.Subject
}

func newAuditor(ctx context.Context, options Options, known survey, policies load.Set) (*auditor, error) {
	a := &auditor{
		Options: options, known: known,
		found: &triage.Result{From: known.name}, exempt: map[Exemption]int{}, reviewed: map[finding.Ref]bool{}, inhabited: map[string]bool{},
	}

	a.assume(known.kubernetes)

	target, err := check.Target(ctx, a.Config)
	if err != nil {
		return nil, err
	}

	if a.builtIn, err = rules.New(a.Config); err != nil {
		return nil, err
	}

	a.target = target.With(known.definitions...)
	a.target.Inventory = a.target.Inventory.With(known.inventory...)
	a.reviewer = admission.NewReviewer(a.Config, a.target, append([]checker.Checker{a.builtIn}, policies.Checkers...))

	return a, nil
}

// isLive reports whether the objects come from a cluster, so that each is its own file, and none can be read again.
func (a *auditor) isLive() bool { return a.known.name != "" }

// assume takes the cluster's version, unless the configuration names one, as it would for the webhook.
func (a *auditor) assume(running cluster.Version) {
	if running == (cluster.Version{}) {
		return
	}

	a.Config = a.Config.Assuming(cluster.Profile{Kubernetes: cluster.KubernetesReleases.Nearest(running)})

	if used := a.Config.Target().Kubernetes; used != running {
		a.found.Assumed = fmt.Sprintf("Kubernetes %s, though the cluster runs %s", used, running)
	}
}

// reviewAll ends at the first error. The queue takes the last node first, so the store is read no faster than it is reviewed.
func (a *auditor) reviewAll(ctx context.Context) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)

	slices.Reverse(a.known.nodes)

	deploy.Spread(ctx, runtime.GOMAXPROCS(0), a.known.nodes, func(ctx context.Context, node *deploy.Node) []*deploy.Node {
		output := node.Render(ctx, a.target)

		a.record(func() { a.all.Unchecked = append(a.all.Unchecked, output.Unchecked...) })

		for i, doc := range output.Documents {
			if err := a.object(ctx, doc, &node.Render, i); err != nil {
				fail(doc.Wrap(err))

				return nil
			}
		}

		return output.Nodes
	})

	return context.Cause(ctx)
}

func (a *auditor) object(ctx context.Context, doc document.Document, unit *deploy.Unit, index int) error {
	if isObject, err := validate(doc); !isObject {
		return err
	}

	exemption, err := a.review(ctx, doc)
	if err != nil {
		return err
	}

	a.record(func() {
		if namespace := doc.Namespace(); namespace != "" {
			a.inhabited[namespace] = true
		}

		if exemption != "" {
			a.exempt[exemption]++
		}
	})

	// No stored object refers to what Agones made, which is most of a cluster.
	if exemption == madeByAgones {
		return nil
	}

	return a.keep(ctx, doc, unit, index)
}

func (a *auditor) record(change func()) {
	a.mutex.Lock()
	defer a.mutex.Unlock()

	change()
}
