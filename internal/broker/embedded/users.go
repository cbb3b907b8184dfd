package embedded

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gavel/gavel/internal/broker/access"
)

// SetUsers takes effect at once. A new user can connect, and needs nothing else set up. One that is removed, or whose
// secret has changed, is disconnected. The others stay connected, with their new roles and pipelines.
func (s *instance) SetUsers(users []access.User) error {
	s.changing.Lock()
	defer s.changing.Unlock()
	before := s.users
	if (len(before) == 0) != (len(users) == 0) {
		return errors.New("access control cannot be turned on or off while gavel runs; restart it to add the first of nats.users, or to remove the last")
	}
	if len(users) == 0 {
		return nil
	}
	s.users = slices.Clone(users)
	// The server starts the service imports of a new account only at the reload after the one that adds it.
	for range 2 {
		options, err := s.configure()
		if err == nil {
			err = s.nats.Load().ReloadOptions(options)
		}
		if err != nil {
			s.users = before
			return fmt.Errorf("change the NATS users: %w", err)
		}
	}
	return nil
}
