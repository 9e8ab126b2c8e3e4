package check

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/discover"
	"github.com/fleetvet/fleetvet/internal/diff"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/files"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/revision"
	"github.com/fleetvet/fleetvet/internal/secret"
)

// Base is the earlier revision of the input.
type Base struct {
	*revision.Copy
	// Config is the base's own, if it has one. Only its charts and versions count: both revisions get the same rules.
	Config *config.Config
	// ComparesGaps checks the base even if there is no finding, to tell the new gaps from the old.
	ComparesGaps bool
}

// comparison holds what a run knows of its base.
type comparison struct {
	*Base
	// earlier is the base's own run.
	earlier *run
	// err says why that could not be loaded.
	err error

	*diff.Comparison
	// old holds the earlier form of each object that has changed, and of no other.
	old map[diff.Key]*document.Document
}

// loadBase loads both revisions, and pairs their objects. It checks nothing yet.
// The options and the target are as configured, without what the input has added.
func (r *run) loadBase(ctx context.Context, options Options, configured *cluster.Target) (err error) {
	c := &comparison{Base: r.Base, earlier: newRun(options.earlier()), old: map[diff.Key]*document.Document{}}

	target := *configured
	target.Profile = c.earlier.Config.Target().Profile

	if c.earlier.target = &target; len(c.Paths) > 0 {
		if err := c.earlier.prepare(ctx, &target); err != nil {
			c.err = fmt.Errorf("the base cannot be loaded: %w", err)
			r.leaveOutBase(r.Input.Paths[0], c.err.Error())
		}
	}

	c.Comparison, err = diff.Compare(ctx, r.workers(), c.earlier.revision(c.Current, &r.secrets), r.revision(func(name string) string { return name }, &r.secrets))
	if err != nil {
		return err
	}

	r.base = c
	for _, pair := range c.Updates {
		c.old[pair.New.Key] = pair.Old.Doc
	}

	return nil
}

func (r *run) revision(current func(string) string, secrets *secret.Set) diff.Revision {
	return diff.Revision{Nodes: r.nodes, Declarations: cmp.Or(r.graph, &discover.Graph{}).Declarations, Target: r.target, Current: current, Secrets: secrets}
}

// earlier returns options that name the same things in the base.
func (o Options) earlier() Options {
	base, earlier, ignores := o.Base, o, o.ignorer()

	earlier.Base, earlier.Progress, earlier.memo = nil, nil, o.memo.Earlier()
	earlier.Input = deploy.Input{
		Tree: base.Tree, Paths: base.Paths, MaxDocumentSize: o.Input.MaxDocumentSize,
		Ignores: func(path string) bool { return ignores(base.Current(path)) },
	}

	earlier.Sources.Helm.ValueFiles = nil
	for _, name := range o.Sources.Helm.ValueFiles {
		earlier.Sources.Helm.ValueFiles = append(earlier.Sources.Helm.ValueFiles, base.Earlier(name))
	}

	described := cmp.Or(base.Config, o.Config)
	earlier.Config = o.Config.WithProfile(described.Profile())
	earlier.Config.Environments, earlier.Config.Sources = nil, nil

	for _, source := range o.Config.Sources {
		source.Path = base.Earlier(source.Path)
		if _, err := base.Tree.Stat(source.Path); err == nil {
			earlier.Config.Sources = append(earlier.Config.Sources, source)
		}
	}

	for _, environment := range described.Environments {
		environment.Chart, environment.ValueFiles = base.Earlier(environment.Chart), slices.Clone(environment.ValueFiles)
		for i, file := range environment.ValueFiles {
			environment.ValueFiles[i].Name = base.Earlier(file.Name)
		}

		if _, err := base.Tree.Stat(environment.Chart); err == nil {
			earlier.Config.Environments = append(earlier.Config.Environments, environment)
		}
	}

	return earlier
}

// countUncompared counts the changed objects that the rules on updates cannot compare with an earlier form.
func (r *run) countUncompared(updates, unsure []diff.Pair) {
	count := func(next *diff.Entry, why string) {
		r.result.Unchecked = append(r.result.Unchecked, finding.Unchecked{
			Reason: finding.Base, At: finding.Location{File: next.Subject.File, Position: finding.Position{Line: next.Subject.Line}},
			Message: fmt.Sprintf("%s %s in %s is checked as a new object, since %s", next.Kind, next.Name, next.Home, why),
		})
	}

	for _, pair := range updates {
		if old, next := pair.Old.APIVersion, pair.New.APIVersion; old != next {
			count(pair.New, fmt.Sprintf("only the cluster can convert it from %s to %s", old, next))
		}
	}

	for _, pair := range unsure {
		count(pair.New, "it may or may not replace the one that the base has in "+pair.Old.Home)
	}
}

// countUnbuilt counts, once for each file, each part of the input whose earlier form could not be read or built.
func (r *run) countUnbuilt() {
	c, reasons := r.base, map[string]string{}
	note := func(file, reason string) { reasons[file] = min(cmp.Or(reasons[file], reason), reason) }

	for gap, message := range c.Then.Gaps {
		if _, err := r.Input.Tree.Stat(gap.File); err == nil && c.Now.Gaps[gap] == "" {
			note(gap.File, "the base is incomplete: "+c.Current(message))
		}
	}

	for home, failed := range c.Then.Failures {
		if c.Then.IsUnbuilt(home) && c.Now.Homes[home] && !c.Now.IsUnbuilt(home) {
			note(c.Current(failed.At.File), "the base does not build: "+c.Current(failed.Message))
		}
	}

	for file, reason := range c.Then.Unreadable {
		if name := c.Current(file); c.Now.Homes[name] && digestOf(c.Tree, file) != digestOf(r.Input.Tree, name) {
			note(name, "the base cannot be read: "+reason)
		}
	}

	for file, reason := range reasons {
		r.leaveOutBase(file, reason)
	}
}

// digestOf is zero for a file that cannot be read.
func digestOf(tree files.Tree, name string) finding.Digest {
	data, err := files.ReadRegular(tree, name)
	if err != nil {
		return finding.Digest{}
	}

	return sha256.Sum256(data)
}

func (r *run) leaveOutBase(file, message string) {
	r.result.Unchecked = append(r.result.Unchecked, finding.Unchecked{Reason: finding.Base, At: finding.Location{File: file}, Message: message})
}

// evaluate gives a document to a checker, as an update if the base has another form of it.
func (r *run) evaluate(ctx context.Context, one checker.Checker, doc document.Document) (checker.Verdict, error) {
	if r.skips != nil && r.skips(doc) {
		return checker.Verdict{}, nil
	}

	created := checker.Request{Document: doc, Target: r.target}
	if r.base == nil || !diff.IsWhole(doc) || r.base.old[diff.KeyOf(doc)] == nil {
		return one.Check(ctx, created)
	}

	old, updated := r.base.old[diff.KeyOf(doc)], created
	updated.Old = func() *document.Document { return old }

	verdict, err := one.Check(ctx, updated)
	if err != nil || len(verdict.Findings) == 0 || verdict.Findings[0].Policy != nil {
		return verdict, err
	}

	// Only a finding that a new object would not get depends on what the cluster holds.
	alone, err := one.Check(ctx, created)
	if err != nil || !slices.Contains(finding.Pair(finding.Keys(verdict.Findings), finding.Keys(alone.Findings)), -1) {
		return verdict, err
	}

	before, err := one.Check(ctx, checker.Request{Document: *old, Target: r.base.earlier.target})
	if err != nil {
		return before, err
	}

	// If the change fixes an error, the cluster may have refused the old object, and so may not hold it.
	errs := slices.DeleteFunc(before.Findings, func(found finding.Finding) bool {
		return !found.IsError() || found.Basis == finding.OnSettings || found.Gap != nil
	})
	if i := slices.Index(finding.Pair(finding.Keys(errs), finding.Keys(alone.Findings)), -1); i >= 0 {
		alone.Unchecked = append(alone.Unchecked, finding.Unchecked{
			Reason: finding.Base, Object: doc.Ref(), At: doc.Locate(nil),
			Message: fmt.Sprintf("%s is checked as a new object, since its earlier form breaks %s and may never have been stored", doc.Title(), errs[i].Rule),
		})

		return alone, nil
	}

	return verdict, nil
}
