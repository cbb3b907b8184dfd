package inbox

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
	doc "github.com/gavel/gavel/internal/report/document"
)

// ErrQuit says that the person will answer no more for now.
var ErrQuit = errors.New("quit")

// The words that a person may type besides a request's choices.
const (
	later = "later"
	quit  = "quit"
)

// Terminal asks a person, a line at a time.
type Terminal struct {
	In    io.Reader
	Out   io.Writer
	Width int
	Color bool
	// Live says that In is a keyboard. Lines typed before a question is shown are then dropped.
	Live bool

	lines chan string
}

// Ask asks the person about each of a request's items. It passes each choice to
// answer at once, so that an interruption loses none. Items may be left for later.
func (t *Terminal) Ask(ctx context.Context, request events.Request, answer func(item string, choice events.Choice) error) error {
	if t.Live {
		t.dropTyped(ctx)
	}
	t.print(heading(request))
	for i, item := range request.Items {
		t.print(question(request, item, fmt.Sprintf("[%d/%d] ", i+1, len(request.Items)))...)
		choice, err := t.choose(ctx, append(slices.Clone(request.Choices), later, quit))
		switch {
		case err != nil:
			return err
		case choice.Choice == quit:
			return ErrQuit
		case choice.Choice != later:
			if err := answer(item.Item.ID, choice); err != nil {
				return err
			}
		}
	}
	_, _ = fmt.Fprintln(t.Out)
	return nil
}

func (t *Terminal) print(blocks ...doc.Block) {
	_, _ = fmt.Fprintf(t.Out, "\n%s\n", strings.TrimSpace(doc.New(nil, blocks...).Terminal(cmp.Or(t.Width, 100), t.Color)))
}

// choose asks until the person types one of the words. There is no default, because a stray Enter must not decide anything.
func (t *Terminal) choose(ctx context.Context, words []string) (events.Choice, error) {
	menu := lists.Map(words, func(word string) string { return "[" + initial(word) + "]" + word[len(initial(word)):] })
	for {
		_, _ = fmt.Fprintf(t.Out, "\n%s? ", doc.Plain(strings.Join(menu, ", ")))
		line, err := t.readLine(ctx)
		if err != nil {
			_, _ = fmt.Fprintln(t.Out)
			return events.Choice{}, err
		}
		if choice, ok := readChoice(line, words); ok {
			return choice, nil
		}
		_, _ = fmt.Fprintf(t.Out, "Type a word or its first letter. To give a reason, add a colon, as in %q.\n", initial(words[0])+": worth the risk")
	}
}

func initial(word string) string {
	_, size := utf8.DecodeRuneInString(word)
	return word[:size]
}

// readChoice reads "WORD" or "WORD: reason". The word may be abbreviated, as long as only one of words starts that way.
func readChoice(text string, words []string) (events.Choice, bool) {
	typed, reason, _ := strings.Cut(text, ":")
	typed = ChoiceWord(typed)
	fits := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return typed == "" || !strings.HasPrefix(word, typed) })
	if slices.Contains(fits, typed) {
		fits = []string{typed}
	}
	if len(fits) != 1 {
		return events.Choice{}, false
	}
	return events.Choice{Choice: fits[0], Reasoning: doc.Plain(reason)}, true
}

// dropTyped reads lines until none is waiting.
func (t *Terminal) dropTyped(ctx context.Context) {
	const quiet = 50 * time.Millisecond
	for err := error(nil); err == nil; {
		brief, cancel := context.WithTimeout(ctx, quiet)
		_, err = t.readLine(brief)
		cancel()
	}
}

// readLine reads in a goroutine, because a read of a terminal cannot be cancelled.
func (t *Terminal) readLine(ctx context.Context) (string, error) {
	if t.lines == nil {
		t.lines = make(chan string)
		go func() {
			defer close(t.lines)
			for scanner := bufio.NewScanner(t.In); scanner.Scan(); {
				t.lines <- scanner.Text()
			}
		}()
	}
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case line, open := <-t.lines:
		if !open {
			return "", ErrQuit
		}
		return line, nil
	}
}
