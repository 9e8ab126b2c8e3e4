# Twins of k8s.validate_labels and k8s.validate_annotations.
package fleetvet.portable.k8s

import data.fleetvet.lib.text
import data.fleetvet.portable.internal.formats

validate_labels(labels) := [{"key": key, "msg": msg} |
	some key in sort(object.keys(labels))
	some msg in array.concat(key_faults("label", key, key), label_value_faults(key, labels[key]))
] if {
	is_object(labels)
}

validate_annotations(annotations) := array.concat(problems, size_problems(annotations)) if {
	is_object(annotations)
	problems := [{"key": key, "msg": msg} |
		some key in sort(object.keys(annotations))
		some msg in array.concat(
			key_faults("annotation", key, lower(key)),
			type_faults("annotation", key, annotations[key]),
		)
	]
}

size_problems(annotations) := [{"key": "", "msg": msg}] if {
	size := byte_length(concat("", [part | some key, value in annotations; some part in [key, value]; is_string(part)]))
	size > 262144
	msg := sprintf("annotations total %d bytes; the limit is 262144", [size])
} else := []

byte_length(string) := count(hex.encode(string)) / 2

key_faults(noun, key, checked) := [] if {
	formats.has("qualified-name", checked)
} else := [sprintf("%s key %s %s", [noun, text.show(key), why_not_key(split(checked, "/"))])]

label_value_faults(key, value) := type_faults("label", key, value) if {
	not is_string(value)
} else := [] if {
	formats.has("label-value", value)
} else := [sprintf("label value %s %s", [text.show(value), why_not_name(value)])]

type_faults(noun, key, value) := [] if {
	type_name(value) in {"string", "null"}
} else := [sprintf("%s %s must have a string value; its type is %s", [noun, text.show(key), type_name(value)])]

why_not_key(parts) := why_not_name(parts[0]) if {
	count(parts) == 1
} else := `has more than one "/"` if {
	count(parts) > 2
} else := sprintf("has a prefix of %d characters; the limit is 253", [count(parts[0])]) if {
	byte_length(parts[0]) > 253
} else := `has a prefix that is not a lower-case DNS name such as "example.com"` if {
	not formats.has("dns-subdomain", parts[0])
} else := sprintf(`has a name after the "/" that %s`, [why_not_name(parts[1])])

why_not_name(name) := "is empty" if {
	name == ""
} else := sprintf(`contains %q; use only letters, digits, "-", "_" and "."`, [illegal]) if {
	illegal := regex.find_n(`[^-A-Za-z0-9_.]`, name, 1)[0]
} else := sprintf("has %d characters; the limit is 63", [count(name)]) if {
	count(name) > 63
} else := "must begin and end with a letter or a digit"
