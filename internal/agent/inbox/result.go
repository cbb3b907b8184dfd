package inbox

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/triage"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/lists"
)

// Result is what has become of one item of a request.
type Result struct {
	Item string `json:"item"`
	// Waiting says that the item has no answer yet, and can still take one.
	Waiting bool `json:"waiting"`
	// Counted is set only by Inbox.Receipt. It is true if the answer that was just sent is the one that counts.
	Counted bool `json:"counted"`
	// By and Choice come from the answer that counts, if there is one.
	By     string `json:"by,omitempty"`
	Choice string `json:"choice,omitempty"`
	// Text describes the result in a sentence.
	Text string `json:"text"`
}

// ResultOf says who chose what for an item of a request, or why nobody can any longer.
func ResultOf(status *aggregate.Status, request, item string) Result {
	r := Result{Item: item}
	if answer := AnswerFor(status, request, item); answer != nil {
		r.By = answer.By
		r.Choice = events.Fold(answer.Items[item].Choice)
		r.Text = fmt.Sprintf("%s chose %s%s.", cmp.Or(r.By, "Someone"), r.Choice, forItem(status, item))
		return r
	}
	if asked := status.Request; asked != nil && asked.Request == request {
		r.Waiting = slices.ContainsFunc(asked.Items, func(each events.RequestItem) bool { return each.Item.ID == item })
	}
	if r.Waiting {
		r.Text = item + " waits for an answer."
	} else {
		r.Text = whyUnanswered(status, item)
	}
	return r
}

// isVerdict reports whether the item asks a person for a review's final verdict. Messages leave out such an item's id, which is internal.
func isVerdict(status *aggregate.Status, item string) bool {
	return status.Stage > 0 && item == aggregate.PersonItem
}

func forItem(status *aggregate.Status, item string) string {
	if isVerdict(status, item) {
		return ""
	}
	return " for " + item
}

func whyUnanswered(status *aggregate.Status, item string) string {
	var settled events.ClosedItem
	if closed := status.FollowUps; closed != nil {
		settled = lists.Find(closed.Items, func(each events.ClosedItem) bool { return each.ID == item })
	}
	if isVerdict(status, item) {
		item = "this question"
	}
	switch {
	case settled.By == triage.ByTimeout:
		return fmt.Sprintf("Time ran out, so %s is %s.", item, settled.Status)
	case settled.By == triage.ByCancelled && status.SupersededBy != "":
		return fmt.Sprintf("A later attempt took over, so %s is %s.", item, settled.Status)
	case settled.By == triage.ByCancelled:
		return fmt.Sprintf("The review was cancelled, so %s is %s.", item, settled.Status)
	case settled.ID != "":
		return fmt.Sprintf("%s is %s, by %s.", item, settled.Status, settled.By)
	case status.Outcome == events.OutcomeCancelled:
		return fmt.Sprintf("The review was cancelled before %s had an answer.", item)
	}
	return fmt.Sprintf("The review stopped waiting before %s had an answer.", item)
}

// Receipt reads back which items of an accepted answer counted. A review accepts
// an answer if any of its items is new, and keeps the first answer for each item.
func (in Inbox) Receipt(ctx context.Context, key aggregate.Key, sent *events.Answer) ([]Result, error) {
	status, err := in.Reader.Show(ctx, key.Pipeline, key.Review)
	if err != nil {
		return nil, fmt.Errorf("the answer is stored, but it is not known which of its items counted: %w", err)
	}
	var results []Result
	for _, item := range lists.SortedKeys(sent.Items) {
		r := ResultOf(status, sent.Request, item)
		choice := events.Fold(sent.Items[item].Choice)
		r.Counted = r.Choice == choice && events.Fold(r.By) == events.Fold(sent.By)
		yours := choice + forItem(status, item)
		if isVerdict(status, item) {
			choice = "verdict"
			yours = choice
		}
		switch {
		case r.Counted:
			r.Text = fmt.Sprintf("Your %s counted.", yours)
		case r.Waiting:
			r.Text = fmt.Sprintf("It is not known yet whether your %s counted.", yours)
		default:
			r.Text += fmt.Sprintf(" Your %s did not count.", choice)
		}
		results = append(results, r)
	}
	return results, nil
}

// ExplainLate rewords a late answer's refusal to say who chose what. If the review cannot be read, the refusal stays as it is.
func (in Inbox) ExplainLate(ctx context.Context, key aggregate.Key, sent *events.Answer, late error) error {
	status, err := in.Reader.Show(ctx, key.Pipeline, key.Review)
	if err != nil {
		return late
	}
	sentences := lists.Map(lists.SortedKeys(sent.Items), func(item string) string { return ResultOf(status, sent.Request, item).Text })
	refusal := *events.AsRefusal(late)
	refusal.Message = cmp.Or(strings.Join(sentences, " "), refusal.Message)
	return &refusal
}
