package check

import "github.com/fleetvet/fleetvet/internal/checker"

// Add enters a verdict on a stored object, which an audit gets from the webhook's reviewer.
func (r *Result) Add(verdict checker.Verdict) { r.add(verdict) }

// SettleStored puts the result of an audit in order. The reviewer has already left out what is waived.
func (r *Result) SettleStored() { r.settle(nil) }
