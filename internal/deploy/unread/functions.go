package unread

import (
	"slices"
	"strconv"
	"strings"
)

// call models the functions that hand on a map or a list. Any other reads all of its arguments.
func (a *analysis) call(name string, args []value) value {
	if len(args) == 0 {
		return unknown()
	}

	first, rest, last := args[0], args[1:], args[len(args)-1]

	switch strings.TrimPrefix(strings.ToLower(name), "must") {
	case "include":
		printed := &node{}
		for _, name := range first.keys() {
			printed.merged = append(printed.merged, a.include(name, last)...)
		}

		return value{printed}
	case "tpl":
		for _, text := range first.keys() {
			a.runText(text, last)
		}

		a.consume(last)

		return append(unknown(), first...)
	case "default", "coalesce", "and", "or":
		return a.union(args...)
	case "ternary":
		return a.union(args[:len(args)-1]...)
	case "required":
		return last
	case "omit", "unset":
		return first
	case "deepcopy", "toyaml", "tojson", "fromyaml", "fromjson", "fromyamlarray", "fromjsonarray":
		return value{{merged: first}}
	case "index", "get", "haskey":
		return a.index(first, rest)
	case "dig":
		keys := args[:max(len(args)-2, 0)]

		return a.union(a.index(last, keys), args[len(keys)])
	case "pluck":
		return holding(anyKey, a.get(slices.Concat(rest...), first.keys()...))
	case "first", "last":
		return a.get(first, anyKey)
	case "keys":
		a.get(slices.Concat(args...), anyKey)
	case "concat", "values", "compact", "uniq", "reverse", "rest", "initial", "without", "slice":
		return holding(anyKey, a.get(slices.Concat(args...), anyKey))
	case "append", "prepend":
		return holding(anyKey, a.union(a.get(first, anyKey), last))
	case "list", "tuple", "dict", "pick":
		return a.build(name, args)
	case "set":
		return a.mutate(first, a.build("dict", rest))
	case "merge", "mergeoverwrite":
		return a.mutate(first, slices.Concat(rest...))
	case "not", "empty", "len", "kindis", "kindof", "typeis", "typeof", "sha1sum", "sha256sum", "adler32sum":
		// A checksum of all the values restarts Pods, and gives no key a meaning.
	default:
		a.consume(args...)
	}

	return unknown()
}

func (a *analysis) index(from value, keys []value) value {
	for _, key := range keys {
		from = a.get(from, key.keys()...)
	}

	return from
}

// build returns a new map or list.
func (a *analysis) build(function string, args []value) value {
	built := &node{}

	for i, arg := range args {
		switch {
		case function == "list" || function == "tuple":
			built.put(strconv.Itoa(i), arg)
		case function == "dict" && i%2 == 1:
			for _, key := range args[i-1].keys() {
				built.put(key, arg)
			}
		case function == "pick" && i > 0:
			for _, key := range arg.keys() {
				built.put(key, a.get(args[0], key))
			}
		}
	}

	return value{built}
}

// mutate adds entries to a map. Any template may read what is added to .Values or to a scope, so all of that counts as read.
func (a *analysis) mutate(target, entries value) value {
	for _, n := range target {
		if n.kind == made {
			n.merged = a.union(n.merged, entries)
		} else {
			a.consume(entries)
		}
	}

	return a.union(target, entries)
}
