package builtin_test

import (
	"fmt"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/builtin"
)

func ExamplePolicies() {
	fmt.Println(aggregate.New(builtin.Policies()...).Names())
	// Output: [arbitration code_review panel synthesis triage vote]
}
