//go:build e2e

package e2e

import (
	"strings"
	"testing"

	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

func TestWebhookIsSentTheMatchedKinds(t *testing.T) {
	const (
		settings = "{house: {requiredLabels: {team: }, replicas: {max: 100}}, admission: {match: {kinds: [Fleet, Deployment, Issuer]}}}"
		issuer   = "apiVersion: cert-manager.io/v1\nkind: Issuer\nmetadata: {name: a}\n"
	)

	g := startGuardedCluster(t)
	deploy := func(name string) []string {
		return []string{"create", "deployment", name, "--image=registry.example/a:1"}
	}

	// The first step of a rollout admits every fault.
	g.apply(t, g.export(t, settings, "--enforcement=dryrun"))
	g.mount(t)
	g.awaitAnswer(t, issuer, webhookIsDown)
	g.admits(t, "", "create", "configmap", "unmatched")
	g.serve(t)
	g.awaitAnswer(t, issuer, "created")
	g.admits(t, "", deploy("early")...)

	if err := g.stop(); err != nil {
		t.Fatal(err)
	}

	g.apply(t, g.export(t, settings, "--previous-ca", g.path("ca.crt"), "--audit-schedule=@daily"))
	g.serve(t)
	g.awaitAnswer(t, issuer, deniedByWebhook)
	g.answers(t, 1, []string{deniedByWebhook}, arenaFleet("a"), "create", "-f", "-")
	g.answers(t, 1, []string{deniedByWebhook}, "", deploy("late")...)
	g.answers(t, 1, []string{"[house/replicas]"}, "", "scale", "deployment/early", "--replicas=101")

	// The audit lists the built-in kind unasked, and the exported account may do so.
	token := strings.TrimSpace(g.admits(t, "", "create", "token", "fleetvet-audit", "--namespace=fleetvet-system"))
	server := clientcmdapi.Cluster{Server: g.config.Host, CertificateAuthorityData: g.config.CAData}
	got, _ := runAudit(t, server, token, "audit", "--config", g.path("fleetvet.yaml"))
	auditSays(t, got, 1, "Deployment games/early", "the audit lists Issuer only if")
}
