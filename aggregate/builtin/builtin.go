// Package builtin lists the policies that come with gavel.
package builtin

import (
	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/arbitration"
	"github.com/gavel/gavel/aggregate/codereview"
	"github.com/gavel/gavel/aggregate/panel"
	"github.com/gavel/gavel/aggregate/synthesis"
	"github.com/gavel/gavel/aggregate/triage"
	"github.com/gavel/gavel/aggregate/vote"
)

// Policies returns the built-in policies, each of which brings its earlier versions. Append your own, and pass them to aggregate.New.
func Policies() []aggregate.Policy {
	return []aggregate.Policy{
		arbitration.New(),
		codereview.New(),
		panel.New(),
		synthesis.New(),
		triage.New(),
		vote.New(),
	}
}
