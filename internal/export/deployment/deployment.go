// Package deployment writes the manifests that run the admission webhook in a cluster.
package deployment

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"text/template"

	"github.com/distribution/reference"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/fleetvet/fleetvet/internal/checker"
	"github.com/fleetvet/fleetvet/internal/checker/conftest"
	"github.com/fleetvet/fleetvet/internal/cluster"
	"github.com/fleetvet/fleetvet/internal/config"
)

// DefaultNamespace is where the webhook runs unless told otherwise.
const DefaultNamespace = "fleetvet-system"

// Options say what to deploy.
type Options struct {
	Image, Namespace string
	// FailurePolicy is "Fail" or "Ignore".
	FailurePolicy string
	// Resources are checked besides those of Agones and KUDO, each as in "deployments.apps/scale".
	Resources []string

	// ConfigFile is "" for the nearest one, or else the defaults.
	ConfigFile string
	// Versions and Enforcement become flags of the server.
	Versions    cluster.Profile
	Enforcement config.Action
	// Policies are the user's own. They add to the configuration's section, or win over it.
	Policies checker.PolicyOptions

	// MetricsPort, unless 0, serves metrics and health in plain HTTP.
	MetricsPort uint16

	// CertManager leaves the certificates to cert-manager. Otherwise they are made here.
	CertManager bool
	// PreviousCA names a PEM file with authorities to keep trusting.
	PreviousCA string

	// AuditSchedule, if set, adds a CronJob that runs the audit.
	AuditSchedule string

	// Note is told of what the manifests will not do as the user may expect.
	Note func(text string)
}

//go:embed webhook.yaml.tmpl
var source string

// values is what the template reads.
type values struct {
	Options

	ConfigMaps  []string
	Certificate certificate
	Rules       []rule
	// Unguarded are the namespaces whose writes never wait for the webhook.
	Unguarded         []string
	NamespaceSelector *metav1.LabelSelector
	Conditions        []condition

	source *conftest.Source
}

// Write prints the manifests, or nothing if an option or a file is wrong.
func Write(ctx context.Context, w io.Writer, options Options) error {
	if err := options.validate(); err != nil {
		return err
	}

	v := values{Options: options}

	cfg, err := v.addConfiguration()
	if err != nil {
		return err
	}

	registration := Register(v.Resources, cfg.Admission())
	v.Resources = registration.Resources

	for _, kind := range registration.Unsent {
		v.Note("admission matches " + kind + ", but the webhook is sent no cluster-scoped object and no GameServerAllocation")
	}

	if note := registration.UnlistedNote(); note != "" && v.AuditSchedule != "" {
		v.Note(note)
	}

	v.addMatch(cfg.Admission(), len(v.Policies.Policies) > 0)

	if err := errors.Join(v.addPolicies(ctx), v.addRules(), v.addCertificate()); err != nil {
		return err
	}

	v.addKinds(registration.Kinds)

	manifests, err := template.New("webhook").Funcs(template.FuncMap{
		// JSON is YAML, and leaves no text to be read as anything else.
		"json": func(value any) (string, error) {
			data, err := json.Marshal(value)

			return strings.ReplaceAll(string(data), `","`, `", "`), err
		},
		"base64": base64.StdEncoding.EncodeToString,
	}).Parse(source + auditSource)
	if err != nil {
		return err
	}

	var out bytes.Buffer
	if err := manifests.Execute(&out, v); err != nil {
		return err
	}

	_, err = out.WriteTo(w)

	return err
}

// SharedArgs are those of both the server and the audit, so that the two give the same verdicts.
func (v values) SharedArgs() []string {
	args := []string{"--config=/etc/fleetvet/config/fleetvet.yaml"}

	if v.Versions.Kubernetes != (cluster.Version{}) {
		args = append(args, "--kubernetes-version="+v.Versions.Kubernetes.String())
	}

	if v.Versions.Agones != (cluster.Version{}) {
		args = append(args, "--agones-version="+v.Versions.Agones.String())
	}

	if v.Enforcement != "" {
		args = append(args, "--enforcement="+string(v.Enforcement))
	}

	if len(v.Policies.Policies) > 0 {
		args = append(args, "--policy=/etc/fleetvet/policy")
	}

	if v.Policies.AllNamespaces {
		args = append(args, "--all-namespaces")
	}

	for _, host := range v.Policies.Allow.Hosts {
		args = append(args, "--allow-host="+host)
	}

	for _, name := range v.Policies.Allow.Env {
		args = append(args, "--allow-env="+name)
	}

	return args
}

func (o Options) validate() error {
	if _, err := reference.ParseNormalizedNamed(o.Image); err != nil {
		return fmt.Errorf("the image %q: %w", o.Image, err)
	}

	switch {
	case len(validation.IsDNS1123Label(o.Namespace)) > 0:
		return fmt.Errorf("%q is not the name of a namespace", o.Namespace)
	case o.Namespace == "default" || strings.HasPrefix(o.Namespace, "kube-"):
		return fmt.Errorf("the webhook does not check its own namespace, so give it one of its own instead of %s", o.Namespace)
	case o.FailurePolicy != "Fail" && o.FailurePolicy != "Ignore":
		return fmt.Errorf("unknown failure policy %q; use Fail or Ignore", o.FailurePolicy)
	case o.MetricsPort != 0 && (o.MetricsPort < 1024 || o.MetricsPort == 8443):
		return fmt.Errorf("the metrics port %d must be 1024 or above, since the server is not root, and not the webhook's 8443", o.MetricsPort)
	case o.CertManager && o.PreviousCA != "":
		return errors.New("cert-manager writes the trusted authorities itself, so a previous one cannot be kept")
	}

	return validateSchedule(o.AuditSchedule)
}
