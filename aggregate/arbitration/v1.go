package arbitration

// policyV1 is version 1, under which stored reviews replay. It must not change.
// A validation is "approved" or "blocked" and nothing else, and a verdict's own word is not read.
var policyV1 = policy{
	version:        1,
	readValidation: func(word string) string { return word },
	checkVoted:     func(string) error { return nil },
}
