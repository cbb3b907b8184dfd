package model

import (
	"fmt"
	"math/bits"
	"regexp"
)

const (
	// ollamaFingerprint is the system_fingerprint of every reply from Ollama.
	ollamaFingerprint = "fp_ollama"
	// smallestContext is the smallest default context that any version of Ollama has had, in tokens.
	smallestContext = 2048

	raiseContext = "raise the model's context (for Ollama, start the server with OLLAMA_CONTEXT_LENGTH=32768 or more), or review less at a time"
)

// tokenPiece splits a text as the common tokenizers do before they look pieces up, so each match
// is at least one token. Runs of letters are bounded, since some languages have no spaces.
var tokenPiece = regexp.MustCompile(`[\p{Han}\p{Hiragana}\p{Katakana}]{1,4}|[^\n\pL\pN]?[\pL\pM]{1,16}|\pN{1,3}| ?[^\s\pL\pN]+\n*|\s*\n`)

// leastTokens returns a lower bound on the number of tokens in a call, for any model.
func leastTokens(call Call) int {
	pieces := len(tokenPiece.FindAllStringIndex(call.System, -1))
	for _, turn := range call.Turns {
		pieces += len(tokenPiece.FindAllStringIndex(turn, -1))
	}
	// The margin is for tokenizers that join a few of the pieces.
	return pieces * 9 / 10
}

// checkWholePrompt fails a reply to a prompt that the server cut to fit its context, as Ollama does with no error.
// read is the number of tokens that the server says it read, and 0 if it does not say.
func checkWholePrompt(call Call, read int, fingerprint string) error {
	least := leastTokens(call)
	switch {
	case read == 0 || least < smallestContext/2:
		return nil
	case read < least:
		return fmt.Errorf("read only %d tokens of a prompt that has at least %d, so its reply was discarded; %s", read, least, raiseContext)
	case fingerprint == ollamaFingerprint && read >= smallestContext && bits.OnesCount(uint(read)) == 1:
		// Some versions of Ollama cut the prompt to exactly the context's size, a power of two. A small cut would pass the check above.
		return fmt.Errorf("filled its context of %d tokens with the prompt, so its reply was discarded; %s", read, raiseContext)
	}
	return nil
}
