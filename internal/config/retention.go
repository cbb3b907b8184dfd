package config

import (
	"fmt"
	"time"
)

func (c *Config) checkRetention() error {
	if c.Retention != 0 && time.Duration(c.Retention) < time.Second {
		return fmt.Errorf("%s is too short; give at least 1s, and as a rule days, such as 400d", c.Retention)
	}
	return nil
}
