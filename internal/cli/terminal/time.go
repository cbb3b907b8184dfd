package terminal

import (
	"fmt"
	"time"
)

// Span writes a length of time in its two largest units at most, such as "340ms" or "2h5m".
func Span(d time.Duration) string {
	const day = 24 * time.Hour
	two := func(large time.Duration, largeName string, small time.Duration, smallName string) string {
		if rest := d % large / small; rest > 0 {
			return fmt.Sprintf("%d%s%d%s", d/large, largeName, rest, smallName)
		}
		return fmt.Sprintf("%d%s", d/large, largeName)
	}
	d = max(d, 0)
	switch {
	case d < time.Second:
		return fmt.Sprintf("%dms", d.Milliseconds())
	case d < time.Minute:
		return d.Truncate(time.Second / 10).String()
	case d < time.Hour:
		return two(time.Minute, "m", time.Second, "s")
	case d < day:
		return two(time.Hour, "h", time.Minute, "m")
	default:
		return two(day, "d", time.Hour, "h")
	}
}

func deadline(due, now time.Time) string {
	switch {
	case due.IsZero():
		return ""
	case due.After(now):
		return "due in " + Span(due.Sub(now))
	default:
		return "overdue by " + Span(now.Sub(due))
	}
}

// since says how long ago something happened.
func since(at, now time.Time) string {
	switch {
	case at.IsZero():
		return "never"
	case now.Sub(at) < time.Second:
		return "just now"
	}
	return Span(now.Sub(at).Truncate(time.Second)) + " ago"
}
