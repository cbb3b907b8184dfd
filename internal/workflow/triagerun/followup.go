package triagerun

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/aggregate/triage"
	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/agent"
	"github.com/gavel/gavel/internal/agent/inbox"
)

// nobody is the author of the placeholder answer that is sent when no one can be asked. That answer lets the
// review go on to its other items, and the item stays pending in the manifest.
const nobody = "gavel (nobody to ask)"

// followUp answers the review's requests until it ends.
func (s *session) followUp(ctx context.Context, status *aggregate.Status) (*aggregate.Status, error) {
	routed := routesOf(status)
	if err := s.takeAnswers(status, routed); err != nil {
		return nil, err
	}
	for {
		err := s.write(status)
		if err != nil || status.Request == nil {
			return status, err
		}
		if s.canGoOn(status, routed) {
			err = s.answer(ctx, status)
		} else {
			err = s.service.Client.Cancel(ctx, s.key.Pipeline, s.key.Review, "Nobody could be asked about the rest.")
		}
		if errors.Is(err, agent.ErrBudget) {
			s.stopped = err
			err = s.service.Client.Cancel(ctx, s.key.Pipeline, s.key.Review, err.Error())
		}
		// A request that timed out meanwhile is no reason to stop.
		if err == nil || inbox.IsLate(err) {
			status, err = s.show(ctx)
		}
		if err != nil {
			return nil, err
		}
	}
}

func (s *session) show(ctx context.Context) (*aggregate.Status, error) {
	return s.service.Reader.Show(ctx, s.key.Pipeline, s.key.Review)
}

// routesOf returns the first role that is asked about each item.
func routesOf(status *aggregate.Status) map[string]events.Role {
	var detail triage.Detail
	_ = json.Unmarshal(status.Decision.Detail, &detail) // the policy wrote it
	roles := map[triage.Route]events.Role{triage.RouteImplement: events.RoleImplementer, triage.RouteOwner: events.RoleOwner, triage.RouteUser: events.RoleUser}
	routed := map[string]events.Role{}
	for _, item := range detail.Items {
		if role, asked := roles[item.Route]; asked {
			routed[item.ID] = role
		}
	}
	return routed
}

// takeAnswers validates and records the choices given with --answer. It checks them all before any is acted on.
func (s *session) takeAnswers(status *aggregate.Status, routed map[string]events.Role) error {
	allowed := map[events.Role][]string{
		events.RoleOwner: {triage.ChoiceImplement, triage.ChoiceDefer, triage.ChoiceReject},
		events.RoleUser:  {triage.ChoiceApply, triage.ChoiceSkip, triage.ChoiceDefer},
	}
	for _, item := range status.Items {
		choice, given := s.Answers[item.ID]
		switch role := routed[item.ID]; {
		case !given:
		case allowed[role] == nil:
			s.Say("warning: nobody is asked about %s, so its --answer is not used", item.ID)
		case !slices.Contains(allowed[role], choice.Choice):
			return fmt.Errorf("%s is for the %s, so its --answer is one of %s", item.ID, role, strings.Join(allowed[role], ", "))
		default:
			if err := s.People.Check(s.By, s.Pipeline, role); err != nil {
				return err
			}
			s.past.rulings[fingerprint(item)] = ruling{role, s.By, choice}
		}
	}
	return nil
}

// canGoOn reports whether any remaining item can make progress. If none can, the review is cancelled in one step.
func (s *session) canGoOn(status *aggregate.Status, routed map[string]events.Role) bool {
	if s.canAsk(status.Waiting) {
		return true
	}
	over := map[string]bool{}
	for _, item := range status.FollowUps.Items {
		over[item.ID] = true
	}
	return slices.ContainsFunc(status.Items, func(item events.Item) bool {
		role := routed[item.ID]
		if role == "" || over[item.ID] {
			return false
		}
		if r, ruled := s.past.rulingOn(item, role); ruled {
			return !r.accepts() || s.canAsk(events.RoleImplementer) || s.Answers[item.ID].Choice != ""
		}
		return s.canAsk(role)
	})
}

func (s *session) canAsk(role events.Role) bool {
	if role == events.RoleImplementer && s.unfit != nil {
		return false
	}
	return s.Roster.Serves(s.Pipeline, role, "") || role == events.RoleUser && s.Terminal != nil
}

// answer answers at least one item of the waiting request.
func (s *session) answer(ctx context.Context, status *aggregate.Status) error {
	request := inbox.Unanswered(status)
	send := func(answer events.Answer) error {
		answer.Request = request.Request
		return s.service.Client.Answer(ctx, s.key.Pipeline, s.key.Review, request.Role, answer)
	}
	for _, item := range request.Items {
		if r, ruled := s.past.rulingOn(item.Item, request.Role); ruled {
			return send(events.Answer{By: r.by, Items: map[string]events.Choice{item.Item.ID: r.choice}})
		}
	}
	switch {
	case !s.canAsk(request.Role):
	case s.Roster.Serves(s.Pipeline, request.Role, ""):
		err := s.runner.Answer(ctx, status)
		unfit, ok := errors.AsType[agent.UnfitError](err)
		if !ok {
			return err
		}
		s.unfit = unfit
	default:
		if all, err := s.askUser(ctx, request, send); all || err != nil {
			return err
		}
	}
	return send(events.Answer{By: nobody, Error: "there was nobody to ask"})
}

// askUser asks about a request's items in the terminal, and reports whether every item was answered.
func (s *session) askUser(ctx context.Context, request events.Request, send func(events.Answer) error) (all bool, err error) {
	if err := s.People.Check(s.By, s.Pipeline, request.Role); err != nil {
		s.Say("warning: %v", err)
		s.Terminal = nil
		return false, nil
	}
	left := len(request.Items)
	err = s.Terminal.Ask(ctx, request, func(item string, choice events.Choice) error {
		left--
		if err := send(events.Answer{By: s.By, Items: map[string]events.Choice{item: choice}}); err != nil {
			return err
		}
		status, err := s.show(ctx)
		if err != nil {
			return err
		}
		return s.write(status)
	})
	if errors.Is(err, inbox.ErrQuit) {
		s.Terminal = nil
		err = nil
	}
	return left == 0, err
}
