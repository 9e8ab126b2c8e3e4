# Go tests hold the twins against their builtins; this file holds what only Rego can stage.
package fleetvet.portable.shape_test

import data.fleetvet.lib.fixture
import data.fleetvet.portable.shape as twin

test_integers_reach_the_rules_in_plain_digits if {
	scan := twin.scan(fixture.fleet({"spec": {"replicas": 4.32e+08}}).object)
	json.marshal(scan.object.spec.replicas) == "432000000"
}
