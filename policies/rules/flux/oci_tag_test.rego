package fleetvet.rules.flux.oci_tag_test

import data.fleetvet.lib.fixture
import data.fleetvet.rules.flux.oci_tag as rule

repository(ref) := fixture.widget({
	"apiVersion": "source.toolkit.fluxcd.io/v1",
	"kind": "OCIRepository",
	"spec": {"ref": ref},
})

test_a_digest_in_the_tag if {
	fixture.places(rule.findings) == {["spec", "ref", "tag"]} with input as repository({"tag": "1.4@sha256:ab"})
}

test_a_plain_or_unread_tag[ref] if {
	some ref in [{"tag": "1.4"}, {"tag": "1.4@sha256:ab", "digest": "sha256:ab"}, {"tag": "1@sha256:ab", "semver": "1.x"}]
	rule.findings == set() with input as repository(ref)
}
