package inbox

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

// ChoiceWord returns a choice as requests spell it. It also reads "Defer to backlog", which is the option's name in manifest workflows.
func ChoiceWord(text string) string {
	word := strings.Join(strings.Fields(events.Fold(text)), " ")
	word = strings.Trim(word, "`\"'.")
	if word == "defer to backlog" || word == "defer to the backlog" {
		return "defer"
	}
	return word
}

// ReadAnswers reads flags of the form "ITEM=CHOICE" or "ITEM=CHOICE: reason", keyed by item.
func ReadAnswers(flags []string) (map[string]events.Choice, error) {
	choices := map[string]events.Choice{}
	for _, flag := range flags {
		item, rest, _ := strings.Cut(flag, "=")
		word, reason, _ := strings.Cut(rest, ":")
		item = strings.TrimSpace(item)
		word = ChoiceWord(word)
		if item == "" || word == "" {
			return nil, fmt.Errorf("--answer is %.80q; write it like S007=apply or 'S007=skip: too risky'", flag)
		}
		if _, twice := choices[item]; twice {
			return nil, fmt.Errorf("--answer names %.80q twice; keep one", item)
		}
		choices[item] = events.Choice{Choice: word, Reasoning: strings.TrimSpace(reason)}
	}
	return choices, nil
}

// Give finds the one request that is waiting on these items, and answers it. It returns that request, and which of the choices counted.
func (in Inbox) Give(ctx context.Context, f Filter, by string, choices map[string]events.Choice) (Waiting, []Result, error) {
	waiting, err := in.Pending(ctx, f)
	if err != nil {
		return Waiting{}, nil, err
	}
	waiting = slices.DeleteFunc(waiting, func(w Waiting) bool {
		return !slices.ContainsFunc(w.Items, func(item events.RequestItem) bool { return choices[item.Item.ID].Choice != "" })
	})
	ids := strings.Join(lists.SortedKeys(choices), ", ")
	switch {
	case len(waiting) == 0:
		return Waiting{}, nil, fmt.Errorf("no request waits for %s; `gavel inbox --list` shows those that wait", ids)
	case len(waiting) > 1:
		return Waiting{}, nil, fmt.Errorf("%d reviews wait for %s; choose one with --pipeline and --review", len(waiting), ids)
	}
	w := waiting[0]
	answer := events.Answer{Request: w.Request.Request, By: by, Items: choices}
	if err := in.Answer(ctx, w.key(), w.Role, answer); err != nil {
		return w, nil, err
	}
	results, err := in.Receipt(ctx, w.key(), &answer)
	return w, results, err
}

// Converse asks a person about each request that they may answer, until none is left or they quit.
// It returns how many items they answered, and calls late when somebody else answered first.
func (in Inbox) Converse(ctx context.Context, f Filter, by string, t *Terminal, late func(error)) (answered int, err error) {
	asked := map[string]bool{}
	var forbidden error
	// An answer often causes another request, so read the list again until it has nothing new.
	for foundNew := true; foundNew; {
		waiting, err := in.Pending(ctx, f)
		if err != nil {
			return answered, err
		}
		foundNew = false
		for _, w := range waiting {
			if err := in.People.Check(by, w.Pipeline, w.Role); err != nil {
				forbidden = err
				continue
			}
			if asked[w.Request.Request] || len(w.Choices) == 0 {
				continue
			}
			asked[w.Request.Request] = true
			foundNew = true
			err := t.Ask(ctx, w.Request, func(item string, choice events.Choice) error {
				err := in.Answer(ctx, w.key(), w.Role, events.Answer{Request: w.Request.Request, By: by, Items: map[string]events.Choice{item: choice}})
				if IsLate(err) {
					late(err)
					return nil
				}
				if err == nil {
					answered++
				}
				return err
			})
			if err != nil {
				return answered, err
			}
		}
	}
	if len(asked) == 0 {
		return 0, forbidden
	}
	return answered, nil
}
