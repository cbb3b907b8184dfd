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
