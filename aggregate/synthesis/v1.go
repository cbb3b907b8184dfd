package synthesis

// policyV1 is version 1, under which stored reviews replay. It must not change.
// It knows only the policy's own three words, and gives conditional approval when its only judge blocks.
var policyV1 = policy{version: 1, readWord: readWordV1, unanimityBlocks: false}

func readWordV1(verdict string) (string, error) {
	if verdict == Approve || verdict == Concerns || verdict == Block {
		return verdict, nil
	}
	return "", nil
}
