# Go tests compare the twins with their builtins. This file has the cases that only a Rego test can set up.
package fleetvet.portable.shape_test

import data.fleetvet.lib.fixture
import data.fleetvet.portable.shape as twin

test_integers_reach_the_rules_in_plain_digits if {
	scan := twin.scan(fixture.fleet({"spec": {"replicas": 4.32e+08}}).object)
	json.marshal(scan.object.spec.replicas) == "432000000"
}
