package mcpserver

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/consumer"
	"github.com/gavel/gavel/internal/lib/retry"
)

const pageSize = 20

type reviewInput struct {
	Review string `json:"review"`
}

func (o Options) show(ctx context.Context, in reviewInput) (*reviewResult, error) {
	status, err := o.status(ctx, in.Review)
	if err != nil {
		return nil, err
	}
	return fullResultOf(status), nil
}

type waitInput struct {
	Review  string `json:"review"`
	Seconds int    `json:"seconds,omitempty" jsonschema:"the longest wait: 30 by default, and 45 at most"`
}

// wait polls the review until it is no longer open. It cannot follow a stream, because decisions and questions are in different ones.
func (o Options) wait(ctx context.Context, in waitInput) (*reviewResult, error) {
	const usualSeconds, mostSeconds = 30, 45
	if in.Seconds < 0 {
		return nil, fmt.Errorf("seconds is %d; give from 1 to %d", in.Seconds, mostSeconds)
	}
	end := time.Now().Add(time.Duration(min(cmp.Or(in.Seconds, usualSeconds), mostSeconds)) * time.Second)
	var result *reviewResult
	err := retry.Until(ctx, retry.Doubling(50*time.Millisecond, time.Second), func() (_ bool, err error) {
		result, err = o.show(ctx, reviewInput{in.Review})
		return err == nil && result.Phase != aggregate.Open || time.Now().After(end), err
	})
	if err == nil && result.Phase == aggregate.Open {
		result.Next = "There is no decision yet. Wait again, or run the judges under due yourself."
	}
	return result, err
}

// cursor pages through a list.
type cursor struct {
	Cursor uint64 `json:"cursor,omitempty" jsonschema:"a result has this if there may be more; pass it on for the next page"`
}

type listInput struct {
	Search     string `json:"search,omitempty" jsonschema:"words in the id or the title"`
	Unfinished bool   `json:"unfinished,omitempty"`
	cursor
}

type listResult struct {
	Reviews []summary `json:"reviews"`
	cursor
}

func (o Options) list(ctx context.Context, in listInput) (*listResult, error) {
	page, err := o.Service.List(ctx, consumer.Query{Pipeline: o.Pipeline, Search: in.Search, Unfinished: in.Unfinished, Limit: pageSize, Cursor: in.Cursor})
	if err != nil {
		return nil, err
	}
	result := &listResult{Reviews: []summary{}, cursor: cursor{page.Next}}
	for _, review := range page.Reviews {
		result.Reviews = append(result.Reviews, summaryOf(review))
	}
	return result, nil
}

type questionsResult struct {
	Questions []question `json:"questions"`
	cursor
}

func (o Options) questions(ctx context.Context, in cursor) (*questionsResult, error) {
	result := &questionsResult{Questions: []question{}, cursor: in}
	// Open reviews have no questions, so keep paging until a page has one.
	for {
		page, err := o.Service.List(ctx, consumer.Query{Pipeline: o.Pipeline, Unfinished: true, Limit: pageSize, Cursor: result.Cursor})
		if err != nil {
			return nil, err
		}
		for _, review := range page.Reviews {
			if review.Waiting == "" {
				continue
			}
			status, err := o.status(ctx, review.Review)
			if err != nil {
				return nil, err
			}
			if q := questionOf(status); q != nil {
				result.Questions = append(result.Questions, *q)
			}
		}
		result.Cursor = page.Next
		if page.Next == 0 || len(result.Questions) > 0 {
			return result, nil
		}
	}
}
