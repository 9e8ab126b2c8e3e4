package fleetvet.lib.k8s.domains_test

import data.fleetvet.lib.k8s.apis
import data.fleetvet.lib.k8s.domains
import data.fleetvet.lib.k8s.kinds
import data.fleetvet.lib.spelling
import data.fleetvet.rules.rbac.misspelt

test_only_subresources_are_left_out if {
	every version, served in apis.stable {
		listed := domains.resources[kinds.group_of(version)]
		every kind in {one | some one in served; not misspelt.plural(lower(one)) in listed} {
			regex.match(`Options$|^(Eviction|Scale|TokenRequest)$`, kind)
		}
	}
}

test_no_slip_escapes_the_pattern if {
	every name in domains.parents | domains.of_keys {
		every slip in spelling.with_one_deleted(name) {
			regex.match(domains.suspect, slip)
		}
	}
}
