package report

import (
	"fmt"
	"strings"
	"time"

	"github.com/gavel/gavel/events"
	doc "github.com/gavel/gavel/internal/report/document"
)

// Dollars writes an amount to the cent, or with up to four decimals if it is under a dollar. It never rounds a cost to zero.
func Dollars(usd float64) string {
	const least = 0.0001
	switch {
	case usd >= 1:
		return fmt.Sprintf("$%.2f", usd)
	case usd > 0 && usd < least:
		return "under $0.0001"
	}
	return "$" + strings.TrimSuffix(strings.TrimSuffix(fmt.Sprintf("%.4f", usd), "0"), "0")
}

// Cost writes a usage's cost, such as "$0.25", "at least $0.25" or "unknown".
func Cost(u *events.Usage) string {
	switch usd, known := u.Cost(); {
	case known:
		return Dollars(usd)
	case usd >= 0.0001:
		return "at least " + Dollars(usd)
	}
	return "unknown"
}

// HasSpending reports whether a usage has tokens or a cost. A usage with only a time is not worth showing.
func HasSpending(u *events.Usage) bool {
	usd, _ := u.Cost()
	return usd > 0 || u.Tokens() > 0
}

// usage shows a usage in one line, if it HasSpending.
func usage(u *events.Usage) doc.Block {
	if !HasSpending(u) {
		return doc.Block{}
	}
	parts := []string{"cost " + Cost(u)}
	if u.Tokens() > 0 {
		parts = append(parts, fmt.Sprintf("%d tokens in, %d out", u.InputTokens, u.OutputTokens))
	}
	// The bound keeps a huge figure from overflowing a Duration.
	const longest = 1e9
	if u.Seconds > 0 {
		work := time.Duration(min(u.Seconds, longest) * float64(time.Second))
		parts = append(parts, max(work.Round(time.Second), time.Second).String()+" of work")
	}
	return labelled("Usage", strings.Join(parts, " · "))
}
