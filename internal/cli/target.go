package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/cli/backend"
)

const (
	defaultPipeline = "default"
	// confirmTimeout is how long a command waits to hear what became of its event.
	confirmTimeout = 30 * time.Second
)

// target is the flags that name a review on a service.
type target struct {
	connection
	pipeline, review string
}

func (t *target) register(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&t.pipeline, "pipeline", "p", "", "the pipeline's `NAME` ($GAVEL_PIPELINE, or else \""+defaultPipeline+"\")")
	cmd.Flags().StringVarP(&t.review, "review", "r", "", "the review's `ID`")
	t.registerEither(cmd)
}

// resolve fills in the pipeline, and takes the review from the first argument unless --review gave it.
// It returns the other arguments.
func (t *target) resolve(args []string) ([]string, error) {
	t.resolvePipeline()
	if t.review == "" && len(args) > 0 {
		t.review = args[0]
		args = args[1:]
	}
	if t.review == "" {
		return nil, errors.New("name the review: give its id as the first argument, or with --review")
	}
	return args, cmp.Or(events.CheckPipeline(t.pipeline), events.CheckName("the review id", t.review))
}

func (t *target) resolvePipeline() {
	t.pipeline = cmp.Or(t.pipeline, os.Getenv("GAVEL_PIPELINE"), defaultPipeline)
}

// resolveBatch is resolve for a command that is about a whole batch.
func (t *target) resolveBatch(batch string, args []string) error {
	t.resolvePipeline()
	if t.review != "" || len(args) > 0 {
		return errors.New("name either a review or a batch, not both")
	}
	return cmp.Or(events.CheckPipeline(t.pipeline), events.CheckName("the batch id", batch))
}

// resolveEither is for a command that prints one review, or the batch if one is named.
func (t *target) resolveEither(batch string, args []string, out *output) error {
	if batch == "" {
		return t.resolveOnly(args)
	}
	if !out.general() {
		return fmt.Errorf("a batch has no %s format; choose text, markdown or json", out.format)
	}
	return t.resolveBatch(batch, args)
}

// resolveOnly is resolve for a command that takes no other argument.
func (t *target) resolveOnly(args []string) error {
	rest, err := t.resolve(args)
	if err == nil && len(rest) > 0 {
		return fmt.Errorf("%q is one argument too many; name one review, and its pipeline with --pipeline", rest[0])
	}
	return err
}

// tellReview returns a cobra RunE function that reads a review's id from the arguments, connects, and calls send.
func (a *app) tellReview(t *target, send func(context.Context, backend.Session) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if err := t.resolveOnly(args); err != nil {
			return err
		}
		return a.tell(cmd.Context(), &t.connection, send)
	}
}

// tell connects and calls send, with a timeout for the receipt. If gavel refuses the event, the error includes the refusal's code.
func (a *app) tell(ctx context.Context, c *connection, send func(context.Context, backend.Session) error) error {
	s, err := a.connect(c)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, confirmTimeout)
	defer cancel()
	err = send(ctx, s)
	if refusal, ok := errors.AsType[*events.Refusal](err); ok {
		return fmt.Errorf("refused (%s): %w", refusal.Code, err)
	}
	return err
}
