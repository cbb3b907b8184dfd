package inbox

import (
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gavel/gavel/events"
)

func TestLinesTypedBeforeTheQuestionDoNotAnswerIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		afterwards, keys := io.Pipe()
		defer keys.Close()
		time.AfterFunc(time.Second, func() { _, _ = io.WriteString(keys, "skip\n") })
		terminal := Terminal{In: io.MultiReader(strings.NewReader("a\napply\n"), afterwards), Out: io.Discard, Live: true}
		request := events.Request{Items: []events.RequestItem{{Item: events.Item{ID: "S1"}}}, Choices: []string{"apply", "skip"}}
		var got string
		err := terminal.Ask(t.Context(), request, func(_ string, choice events.Choice) error {
			got = choice.Choice
			return nil
		})
		if got != "skip" || err != nil {
			t.Errorf("got %q, %v", got, err)
		}
	})
}

func TestChoicesAreReadInAPersonsWords(t *testing.T) {
	words := []string{"apply", "skip", "defer", "implement", "reject"}
	for typed, want := range map[string]events.Choice{
		"Apply":                           {Choice: "apply"},
		"Skip.":                           {Choice: "skip"},
		"IMPLEMENT":                       {Choice: "implement"},
		"`REJECT`":                        {Choice: "reject"},
		"Defer to backlog":                {Choice: "defer"},
		" defer  to the Backlog: not yet": {Choice: "defer", Reasoning: "not yet"},
	} {
		flags, err := ReadAnswers([]string{"S1=" + typed})
		if got, _ := readChoice(typed, words); got != want || flags["S1"] != want || err != nil {
			t.Errorf("%q is %+v at the prompt and %+v in a flag, %v", typed, got, flags, err)
		}
	}
	for _, typed := range []string{"apply to backlog", "apply?", "defer to Sam", "."} {
		if got, ok := readChoice(typed, words); ok {
			t.Errorf("%q is read as %+v", typed, got)
		}
	}
}
