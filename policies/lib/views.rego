# What the rules see of an object. Nesting is known to the table of shapes
# alone: a rule asks for the parts of one type, wherever they are.
package fleetvet.lib.views

scan := shape.scan(input.object)

# The object's type in the table: its kind, "UnknownKind", or "" if it is no object.
kind := scan.kind

# The object without nulls, and with the right type in every known field.
resource := scan.object

# nodes.Container lists {path, value} for each container, and so on for each type.
nodes := scan.nodes

# problems.enum lists {path, value, in, ...} for each value outside its enum, and so on.
problems := scan.problems

# The object came from a cluster, so controllers have written to it.
live if resource.metadata.resourceVersion != ""
