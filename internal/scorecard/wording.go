package scorecard

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/gavel/gavel/events/wording"
	doc "github.com/gavel/gavel/internal/report/document"
)

// plotWidth is the columns of an interval's plot, which runs from 0 to 100%.
const plotWidth = 21

func rateTable(first string, rows [][]doc.Line) doc.Block {
	return doc.Table([]string{first, "Right", "95% interval", "0%·······50%·····100%", "Of"}, rows)
}

func rateRow(name doc.Line, r *Rate, tone doc.Tone) []doc.Line {
	return []doc.Line{
		name, doc.Text(percent(r.Rate)).Bold().In(tone), doc.Textf("%.1f–%s", 100*r.Low, percent(r.High)), plot(r, tone), doc.Text(number(r.Of)),
	}
}

func plot(r *Rate, tone doc.Tone) doc.Line {
	column := func(x float64) int { return int(math.Round(x * (plotWidth - 1))) }
	low, at, high := column(r.Low), column(r.Rate), column(r.High)
	return doc.Join(
		doc.Text(strings.Repeat("·", low)).In(doc.Muted),
		doc.Text(strings.Repeat("─", at-low)+"●"+strings.Repeat("─", high-at)).In(tone),
		doc.Text(strings.Repeat("·", plotWidth-1-high)).In(doc.Muted),
	)
}

// toneBeside returns a colour for a rate only if its interval does not overlap the other's.
func toneBeside(r, other *Rate) doc.Tone {
	switch {
	case r.Low > other.High:
		return doc.Good
	case r.High < other.Low:
		return doc.Bad
	default:
		return ""
	}
}

func note(format string, args ...any) doc.Block {
	return doc.Paragraph(doc.Textf(format, args...).In(doc.Muted))
}

func percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }

func number(n int) string { return humanize.Comma(int64(n)) }

func count(n int, noun string) string { return number(n) + " " + wording.Plural(n, noun) }

func span(seconds float64) string {
	switch {
	case seconds < 1:
		return fmt.Sprintf("%.0fms", seconds*1000)
	case seconds < 2*time.Minute.Seconds():
		return fmt.Sprintf("%.1fs", seconds)
	case seconds < 2*time.Hour.Seconds():
		return fmt.Sprintf("%.0fm", seconds/time.Minute.Seconds())
	default:
		return fmt.Sprintf("%.1fh", seconds/time.Hour.Seconds())
	}
}
