# METADATA
# title: A package's tasks must be complete
# description: |
#   `kudo package verify` refuses a task of an unknown kind or without the fields of its kind, a step that names
#   no task, and a key that one plan pipes twice. A Toggle's parameter must be one that Go reads as a boolean.
#   Only the strategy `serial`, in lower case, makes a plan's phases or a phase's steps wait for each other.
# custom:
#   severity: error
#   fix: Complete or correct the task.
package fleetvet.rules.kudo.tasks

import data.fleetvet.lib.kudo.params
import data.fleetvet.lib.outcome
import data.fleetvet.lib.spelling
import data.fleetvet.lib.text

findings contains params.refused(array.concat(task.path, ["kind"]), fault) if {
	some task in defined
	not needs[task.kind]
	fault := sprintf("%s is not a kind of task%s", [text.show(task.kind), spelling.hint(task.kind, object.keys(needs))])
}

findings contains params.refused(array.concat(task.path, ["spec", name]), fault) if {
	some task in defined
	some name in needs[task.kind]
	object.get(task.spec, [name, "content"], "") in {"", []}
	fault := sprintf("a task of kind %s needs %s", [task.kind, name])
}

findings contains params.refused(pipe.path, "a pipe needs either file or envFile, and not both") if {
	some pipe in pipes
	count([name | some name in ["envFile", "file"]; word(pipe.fields, name) != ""]) != 1
}

findings contains params.refused(array.concat(pipe.path, ["kind"]), "a pipe's kind must be Secret or ConfigMap") if {
	some pipe in pipes
	not word(pipe.fields, "kind") in {"ConfigMap", "Secret"}
}

findings contains params.refused(array.concat(pipe.path, ["key"]), fault) if {
	some pipe in pipes
	not regex.match(`^[\w-]+$`, pipe.key)
	fault := sprintf("key %s must consist of letters, digits, _ and -", [text.show(pipe.key)])
}

findings contains params.refused(array.concat(later.path, ["key"]), fault) if {
	some plan in {step.plan | some step in steps}
	piped := [pipe | some step in steps; step.plan == plan; some pipe in pipes; pipe.task == step.task]
	some index, later in piped
	some earlier in array.slice(piped, 0, index)
	earlier.key == later.key
	fault := sprintf("plan %s pipes the key %s twice", [plan, text.show(later.key)])
}

findings contains params.refused(step.path, fault) if {
	names := {task.name | some task in defined}
	some step in steps
	not step.task in names
	fault := sprintf("task %s is not defined%s", [text.show(step.task), spelling.hint(step.task, names)])
}

findings contains object.union(outcome.finding(field.path, fault, "the plan ends in a fatal error"), advice) if {
	some parameter in params.parameters
	params.type_of(parameter) != "boolean"
	field := parameter["default"]
	not field.content in booleans
	task := min(params.uses.toggle[params.word(parameter.name)])
	fault := sprintf("the Toggle task %s cannot read %s as a boolean", [task, text.show(field.content)])
	advice := {"fix": `Write "true" or "false".`}
}

findings contains object.union(outcome.finding(strategy.path, fault, "KUDO runs them in parallel"), advice) if {
	some name, content in params.operator.plans.content
	plan := {"path": array.concat(params.operator.plans.path, [name]), "content": content}
	some part in array.concat([plan], [phase | some phase in items_under(plan, "phases")])
	strategy := params.fields(part.path, part.content, {"strategy"}).strategy
	strategy.content != "serial"
	lower(strategy.content) == "serial"
	fault := sprintf("strategy %s does not put its parts in order", [text.show(strategy.content)])
	advice := {"fix": "Write serial in lower case."}
}

booleans := {true, false, 0, 1, "0", "1", "t", "T", "true", "True", "TRUE", "f", "F", "false", "False", "FALSE"}

needs := {
	"Apply": ["resources"],
	"Delete": ["resources"],
	"Dummy": [],
	"KudoOperator": ["package"],
	"Pipe": ["pipe", "pod"],
	"Toggle": ["parameter", "resources"],
}

defined contains {"path": item.path, "name": word(own, "name"), "kind": word(own, "kind"), "spec": spec} if {
	some item in items(params.operator.tasks)
	own := params.fields(item.path, item.content, {"kind", "name", "spec"})
	given := object.get(own, "spec", {"path": [], "content": {}})
	spec := params.fields(given.path, given.content, {"package", "parameter", "pipe", "pod", "resources"})
}

pipes contains {"path": item.path, "task": task.name, "key": word(own, "key"), "fields": own} if {
	some task in defined
	task.kind == "Pipe"
	some item in items(task.spec.pipe)
	own := params.fields(item.path, item.content, {"envFile", "file", "key", "kind"})
}

# Each task that a step names.
steps contains {"plan": name, "path": item.path, "task": params.word(item)} if {
	some name, content in params.operator.plans.content
	plan := {"path": array.concat(params.operator.plans.path, [name]), "content": content}
	some phase in items_under(plan, "phases")
	some step in items_under(phase, "steps")
	some item in items_under(step, "tasks")
}

items(field) := [{"path": array.concat(field.path, [i]), "content": content} |
	is_array(field.content)
	some i, content in field.content
]

items_under(field, name) := items(params.fields(field.path, field.content, {name})[name])

word(own, name) := params.word(own[name]) if {
	params.word(own[name])
} else := ""
