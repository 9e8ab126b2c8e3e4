package argo

import (
	"cmp"
	"context"
	"regexp"
	"strings"

	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/cluster/install"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/gitops"
	"github.com/fleetvet/fleetvet/internal/document"
	"github.com/fleetvet/fleetvet/internal/finding"
	"github.com/fleetvet/fleetvet/internal/remote"
)

// remoteChart returns the node of a source that names a chart.
func (s source) remoteChart(ctx context.Context) *deploy.Node {
	chart := s.from.At("chart")

	node := s.Fetched(ctx, gitops.Remote{
		Kind: deploy.Release, At: chart, Of: document.FailedArgoBuild, Source: s.remote,
		Plan: func(_ context.Context, copied string) *deploy.Node {
			fetched := s
			fetched.place = gitops.Place{Root: copied, Dir: copied}

			return fetched.chart()
		},
		Without: func(context.Context, *cluster.Target) deploy.Output {
			layers, failed := s.values()

			return s.Unrendered(chart.Text(), s.from.At("targetRevision").Text(), layers, failed == nil)
		},
	})
	node.Inputs, node.InstallsAgones = append(node.Inputs, s.allValueFiles()...), install.IsAgones(chart.Text())

	return node
}

// remotePath returns the node of a source whose path is in another repository, or at another revision.
func (s source) remotePath(ctx context.Context) *deploy.Node {
	node := s.Fetched(ctx, gitops.Remote{
		Kind: s.kind(), At: s.from.At("path"), Of: document.FailedArgoBuild, Source: s.remote,
		Plan: func(ctx context.Context, copied string) *deploy.Node {
			fetched := s
			fetched.place = s.In(copied, "/"+s.from.At("path").Text())

			return fetched.directoryNode(ctx)
		},
	})
	if node != nil {
		node.Inputs = append(node.Inputs, s.allValueFiles()...)
	}

	return node
}

// versionRange matches a revision that is a constraint on tags, and no name of one.
var versionRange = regexp.MustCompile(`[<>=~^*| ]|^v?\d+(\.\d+)?\.[xX]`)

// remote returns what Argo CD's repository server downloads for the source.
func (s source) remote() (source remote.Source, why string) {
	url, chart, revision := s.from.At("repoURL"), s.from.At("chart"), s.from.At("targetRevision")
	source = remote.Source{Kind: remote.Git, URL: url.Text(), Ref: revision.Text()}

	switch isOCI := strings.HasPrefix(source.URL, "oci://"); {
	case source.URL == "" || url.IsUnknown() || chart.IsUnknown() || revision.IsUnknown() || revision.Exists() && !revision.IsText():
		return source, "the URL or the revision of its source is not known"
	case isOCI:
		// Such a URL names the artifact itself, even beside a chart.
		if source.Kind = remote.OCI; strings.HasPrefix(source.Ref, "sha256:") {
			source.Ref, source.Digest = "", source.Ref
		}
	case chart.Text() != "" && !strings.Contains(source.URL, "://"):
		return remote.Chart("oci://"+source.URL, chart.Text(), revision.Text()), ""
	case chart.Text() != "":
		return remote.Chart(source.URL, chart.Text(), cmp.Or(revision.Text(), "*")), ""
	case source.Ref == "HEAD":
		source.Ref = ""
	}

	if versionRange.MatchString(source.Ref) {
		source.Ref, source.Range = "", source.Ref
	}

	return source, ""
}

// fetchLenders gets each other repository that the source takes a file of values from. It returns, by ref, why one has no copy.
func (s *source) fetchLenders() map[string]*deploy.Miss {
	named, misses := s.from.At("helm", "valueFiles").Items(), map[string]*deploy.Miss{}
	for _, parameter := range s.from.At("helm", "fileParameters").Items() {
		named = append(named, parameter.At("path"))
	}

	s.lent = map[string]string{}

	for _, file := range named {
		lender := s.lender(file)
		ref := lender.At("ref").Text()

		if _, isKnown := s.valueFiles(file); isKnown || ref == "" || strings.Contains(file.Text(), "{{") {
			continue
		}

		if wanted, why := (source{from: lender}).remote(); why == "" && wanted.Kind == remote.Git {
			mention := deploy.Mention{Source: wanted, Scope: s.Scope(), Object: s.Doc.Ref(), At: lender.At("repoURL").Place}
			s.lent[ref], misses[ref] = s.Input.Fetcher.Get(mention, finding.RemoteSource)
		}
	}

	return misses
}

// findLent returns the place of a path in a lender: in this repository, or else in its copy. It downloads nothing.
func (s source) findLent(lender gitops.Field, path string) gitops.Place {
	wanted, _ := source{from: lender}.remote()
	place, copied := s.find(lender, path), cmp.Or(s.lent[lender.At("ref").Text()], s.Input.Fetcher.Local(wanted))

	if place.IsMissing || place.Dir != "" || copied == "" {
		return place
	}

	return s.In(copied, path)
}
