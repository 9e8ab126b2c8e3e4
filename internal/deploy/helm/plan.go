package helm

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/fleetvet/fleetvet/internal/config"
	"github.com/fleetvet/fleetvet/internal/deploy"
	"github.com/fleetvet/fleetvet/internal/deploy/templated"
	"github.com/fleetvet/fleetvet/internal/files"
)

var errNoChart = errors.New("--values and --set are for a chart that is named as a path, and none is")

// plan lists the renders of a run.
type plan struct {
	tree    files.Tree
	renders []render
	// readers holds the charts that read each file of values, both by their real paths.
	readers map[string]map[string]bool
}

// render is one chart under one deployment, which is zero for the command line's values or the defaults.
type render struct {
	request    Request
	deployment Deployment
}

// plan renders each chart under the values of the command line, if it is named and there
// are any. Otherwise it takes the chart's deployments and environments, and failing those its defaults.
func (s Source) plan(input deploy.Input, release Release, charts []templated.Root) (*plan, error) {
	p := &plan{tree: input.Tree, readers: map[string]map[string]bool{}}
	inInput, isGiven, isDeployed := map[string]bool{}, map[string]bool{}, map[string]bool{}

	for _, chart := range charts {
		inInput[p.real(chart.Path)] = true

		if chart.Reach >= templated.ByFile && len(release.Values) > 0 {
			isGiven[p.real(chart.Path)] = true
		}
	}

	if len(isGiven) == 0 && len(release.Values) > 0 {
		return nil, errNoChart
	}

	covers := input.Covers()

	// isWanted is for a deployment that is declared outside the input. A pre-commit hook may name only its values.
	isWanted := func(one Deployment) bool {
		hasValues := slices.ContainsFunc(one.Release.Values, func(layer Layer) bool { return layer.isIn(covers) })

		return (inInput[p.real(one.Chart)] || hasValues) && !isGiven[p.real(one.Chart)] && !input.Ignores(one.Chart)
	}

	deployments := slices.DeleteFunc(slices.Clone(cmp.Or(s.Deployments, &Deployments{}).list), func(one Deployment) bool {
		return one.At.Incidental && !isWanted(one)
	})

	for _, environment := range s.Environments {
		if _, err := input.Tree.Stat(environment.Chart); err != nil {
			return nil, fmt.Errorf("%s:%d: charts: %w", environment.At.File, environment.At.Line, err)
		}

		if one := deploymentOf(environment, release); isWanted(one) {
			deployments = append(deployments, one)
		}
	}

	for _, deployment := range deployments {
		isDeployed[p.real(deployment.Chart)] = true
		deployment.Release.APIVersions = slices.Concat(deployment.Release.APIVersions, release.APIVersions)

		p.add(Request{Path: deployment.Chart, Release: deployment.Release, Named: true, Outside: !covers(deployment.Chart)}, deployment)
	}

	for _, chart := range charts {
		request := Request{Path: chart.Path, Release: release, Named: chart.Reach == templated.ByName, Outside: !covers(chart.Path)}
		if !isGiven[p.real(chart.Path)] {
			request.Release.Values = nil
		}

		if isGiven[p.real(chart.Path)] || !isDeployed[p.real(chart.Path)] {
			p.add(request, Deployment{})
		}
	}

	return p, nil
}

func deploymentOf(environment config.Environment, flags Release) Deployment {
	release := Release{
		Name: cmp.Or(environment.ReleaseName, flags.Name), Namespace: cmp.Or(environment.Namespace, flags.Namespace),
		APIVersions: environment.APIVersions,
	}

	for _, file := range environment.ValueFiles {
		release.Values = append(release.Values, File(file.Name, file.At))
	}

	if environment.Values != nil {
		release.Values = append(release.Values, Inline(environment.Document, environment.Values))
	}

	return Deployment{Chart: environment.Chart, Scope: environment.Chart + " (" + environment.Name + ")", At: environment.At, Release: release}
}

func (p *plan) add(request Request, deployment Deployment) {
	request.Tree = p.tree
	p.renders = append(p.renders, render{request: request, deployment: deployment})

	for _, layer := range request.Release.Values {
		if layer.Kind != fileLayer {
			continue
		}

		file := p.real(layer.Text)
		if p.readers[file] == nil {
			p.readers[file] = map[string]bool{}
		}

		p.readers[file][p.real(request.Path)] = true
	}
}

func (p *plan) sharesValues(request Request) bool {
	return slices.ContainsFunc(request.Release.Values, func(layer Layer) bool {
		return layer.Kind == fileLayer && len(p.readers[p.real(layer.Text)]) > 1
	})
}

// real returns a file's real path, or the name itself if there is no such file.
func (p *plan) real(name string) string {
	resolved, _ := p.tree.Resolve(name)

	return cmp.Or(resolved, name)
}
