package deployment

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/robfig/cron/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fleetvet/fleetvet/internal/cluster/crd"
)

//go:embed audit.yaml.tmpl
var auditSource string

// Audited returns the resources that an audit lists: those that the exported webhook is always sent, and the named ones.
func Audited(names []string) (always, named []schema.GroupResource, err error) {
	for _, name := range names {
		if parts := resourceName.FindStringSubmatch(name); parts == nil || parts[3] != "" {
			return nil, nil, fmt.Errorf("the resource %q: want a plural name with its API group and no subresource, as in pods or deployments.apps", name)
		}
	}

	return stored(defaultResources), stored(names), nil
}

// stored leaves out the subresources, which hold no objects of their own.
func stored(names []string) []schema.GroupResource {
	var resources []schema.GroupResource

	for _, name := range names {
		if resource := schema.ParseGroupResource(name); !strings.Contains(name, "/") && !slices.Contains(resources, resource) {
			resources = append(resources, resource)
		}
	}

	return resources
}

// auditJob is what audit.yaml.tmpl reads beside the webhook's values.
type auditJob struct {
	// Named are the resources that the audit must be told of, and Definitions those whose CRDs it reads.
	Named       []schema.GroupResource
	Definitions []string
	// Listed holds the resources that it may list, by API group.
	Listed map[string][]string
}

// Audit returns nil if no schedule is given.
func (v values) Audit() *auditJob {
	if v.AuditSchedule == "" {
		return nil
	}

	job := &auditJob{Named: stored(v.Resources), Listed: map[string][]string{}}

	for _, resource := range stored(slices.Concat(defaultResources, v.Resources)) {
		job.Listed[resource.Group] = append(job.Listed[resource.Group], resource.Resource)

		if crd.IsCustom(resource.Group) {
			job.Definitions = append(job.Definitions, resource.String())
		}
	}

	// The API server applies the selector for the webhook, and the audit must do that itself.
	if v.NamespaceSelector.Size() > 0 {
		job.Listed[""] = append(job.Listed[""], "namespaces")
	}

	return job
}

// validateSchedule refuses what the API server would.
func validateSchedule(schedule string) error {
	if schedule == "" {
		return nil
	}

	if strings.Contains(schedule, "TZ") {
		return fmt.Errorf("the audit's schedule %q: a CronJob takes no time zone in its schedule", schedule)
	}

	if _, err := cron.ParseStandard(schedule); err != nil {
		return fmt.Errorf("the audit's schedule %q: %w", schedule, err)
	}

	return nil
}
