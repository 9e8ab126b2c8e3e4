package config

// Enforce replaces admission.enforcement, so that an audit can try the next step of a rollout.
func (a *Admission) Enforce(action Action) { a.overall.Action = action }
