# Wording that the rules share.
package fleetvet.lib.text

# A value as a message shows it. Some hosts would print a million as 1e+06, so numbers go through here too.
show(value) := sprintf("%q", [shorten(value)]) if {
	is_string(value)
} else := format_int(value, 10) if {
	is_number(value)
	value < 1e21
	value > -1e21
	floor(value) == value
} else := shorten(json.marshal(value))

shorten(string) := concat("", [substring(string, 0, 77), "..."]) if {
	count(string) > 80
} else := string

# "a", "a or b", "a, b or c".
either(words) := words[0] if {
	count(words) == 1
} else := concat(" or ", [concat(", ", array.slice(words, 0, count(words) - 1)), words[count(words) - 1]])

# "1 character", "2 characters".
counted(number, noun) := sprintf("1 %s", [noun]) if {
	number == 1
} else := sprintf("%s %ss", [show(number), noun])
