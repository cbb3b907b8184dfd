package gavel_test

import (
	"github.com/gavel/gavel"
	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/vote"
)

// trio is the vote policy under a name of its own, with three default seats.
type trio struct{ aggregate.Policy }

func (trio) Describe() aggregate.Description {
	return aggregate.Description{Name: "trio", Version: 1, Size: 3, Summary: "a label, by the first three judges"}
}

// This is the whole main function of a gavel program that has one more policy.
// It is compiled but not run here, because Main ends the process.
func ExampleMain() {
	gavel.Main(trio{vote.New()})
}
