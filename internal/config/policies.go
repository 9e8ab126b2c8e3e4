package config

// Policies is the section that declares the user's own policies for every command.
type Policies struct {
	Paths, Data, Namespaces []string
	// RegoVersion is "v0", "v1", or "" if it is not given.
	RegoVersion string
	// UndefinedOnError makes a builtin that fails undefined, as conftest does.
	UndefinedOnError bool
}

func (c *Config) readPolicies(section node) {
	policies := &c.Policies

	section.fields(map[string]func(node){
		"paths":         func(list node) { policies.Paths = c.readPolicyPaths(list) },
		"data":          func(list node) { policies.Data = c.readPolicyPaths(list) },
		"namespaces":    func(list node) { policies.Namespaces = list.texts() },
		"regoVersion":   func(version node) { policies.RegoVersion = version.oneOf("v0", "v1") },
		"builtinErrors": func(mode node) { policies.UndefinedOnError = mode.oneOf("strict", "undefined") == "undefined" },
	})
}
