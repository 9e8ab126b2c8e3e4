package guard

import "github.com/open-policy-agent/opa/v1/ast"

// document returns the value of the rule that a reference under data leads to, and the rest of the reference.
func (x *Index) document(ref ast.Ref) (value, ast.Ref) {
	node := x.compiler.RuleTree

	for i, step := range ref {
		if node = node.Child(step.Value); node == nil {
			break
		}

		// Rules with longer heads would add to the same document.
		if len(node.Values) > 0 && len(node.Children) > 0 {
			break
		}

		if len(node.Values) > 0 {
			if _, known := x.rules[node]; !known {
				x.rules[node] = x.ruleValue(node.Values)
			}

			return x.rules[node], ref[i+1:]
		}
	}

	return unknown, nil
}

func (x *Index) ruleValue(rules []*ast.Rule) value {
	var whole, items value

	isCollection := false

	for _, rule := range rules {
		// The steps of the head that are variables: one for a[k] := v, none for a := v or a contains v.
		depth := len(rule.Head.Ref()) - len(rule.Head.Ref().GroundPrefix())
		isSet := rule.Head.RuleKind() == ast.MultiValue

		switch {
		case depth == 0 && !isSet:
			whole = x.union(whole, x.branches(rule, nil))

			continue
		case depth == 0:
			items = x.union(items, newScope(x, nil).result(rule.Head.Key, rule.Body))
		case depth == 1 && !isSet:
			items = x.union(items, x.branches(rule, nil))
		default:
			items = x.union(items, x.given(x.Add(rule.Body), unknown))
		}

		isCollection = true
	}

	if isCollection {
		return x.union(whole, collectionOf(items))
	}

	return whole
}

// function returns what a call of a Rego function may give for these arguments.
func (x *Index) function(name ast.Ref, args []value) value {
	rules := x.compiler.GetRulesExact(name)
	if len(rules) == 0 {
		return unknown
	}

	var result value
	for _, rule := range rules {
		result = x.union(result, x.branches(rule, args))
	}

	return result
}

// branches joins the values of a rule and of its else branches, each of which is reached only if those before it may fail.
func (x *Index) branches(rule *ast.Rule, args []value) value {
	var result value

	for reached := always; rule != nil; rule = rule.Else {
		inner := newScope(x, nil)
		for i, parameter := range rule.Head.Args[:min(len(args), len(rule.Head.Args))] {
			inner.unify(parameter, args[i])
		}

		inner.bindRest(rule.Head.Args.Vars())

		result = x.union(result, x.given(reached, inner.result(rule.Head.Value, rule.Body)))

		if rule.Else != nil {
			reached = x.and(reached, newScope(x, nil).definitionFails(rule, args))
		}
	}

	return result
}
