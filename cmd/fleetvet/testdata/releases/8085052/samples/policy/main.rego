package main

deny contains {"msg": "the name is taken", "owner": "arena"} if input.metadata.name == "error"

warn_legacy contains "the name is old" if input.metadata.name == "warning"

deny_size contains "it is too large" if input.metadata.name == "warning"

exception contains ["size"] if input.metadata.name == "warning"
