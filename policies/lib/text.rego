# Wording that the rules share.
package fleetvet.lib.text

# A value as a message shows it. Some hosts would print a million as 1e+06, so numbers go through here too.
show(value) := sprintf("%q", [shorten(value)]) if {
	is_string(value)
} else := roughly(value) if {
	is_rounded(value)
} else := format_int(value, 10) if {
	is_number(value)
	value < 1e21
	value > -1e21
	floor(value) == value
} else := shorten(json.marshal(value))

# Every digit of an integer, however it is spelled: "1000000" for 1e+06.
digits(integer) := json.marshal(bigint.sum(integer, 0))

# The host has passed the number through a float64, so its last digits may not be the author's.
is_rounded(value) if {
	input.rounded
	is_number(value)
	abs(value) > 9007199254740991
}

# "about 8.61e+18".
roughly(number) := sprintf("about %.2e", [json.unmarshal(concat("", [format_int(number, 10), "e0"]))])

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
