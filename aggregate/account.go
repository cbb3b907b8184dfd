package aggregate

import (
	"time"
)

// Account is the log's running count of the decided reviews that retention has removed from one pipeline.
// A later account of the same series replaces an earlier one. It is for drivers, not for users.
type Account struct {
	// Pipeline is empty in the one account that counts what was removed before gavel began counting.
	Pipeline string `json:"pipeline,omitempty"`
	// Series identifies one running count. A worker starts a new one when it cannot verify the last account, as after a change of key.
	Series string `json:"series"`
	// Removal names the latest removal that is counted, so that none is counted twice.
	Removal   string    `json:"removal,omitempty"`
	Decisions int       `json:"decisions"`
	At        time.Time `json:"at"`
}

// Body returns the record as the log holds it.
func (a *Account) Body() ([]byte, error) { return sealRecord(a) }

// ReadAccount returns the account that an entry holds, or nil if it holds none.
func ReadAccount(entry Entry) *Account {
	a := new(Account)
	if err := openRecord(entry.Body, a); err != nil || a.Series == "" {
		return nil
	}
	return a
}

// Removed counts the decisions that erasure and retention have removed from a log. It is for drivers, not for users.
type Removed struct {
	Erased, Expired int
	// Earlier counts those that were removed before gavel began counting.
	Earlier int
}

// Total is the number of decisions that were removed for any reason.
func (r Removed) Total() int { return r.Erased + r.Expired + r.Earlier }

// CountRemoved adds up tombstones and accounts. A record that is stored twice counts once.
func CountRemoved(records []Entry) (r Removed) {
	erased := map[Key]bool{}
	counted := map[[2]string]int{}
	for _, record := range records {
		if t := ReadTombstone(record); t != nil && !erased[t.Keys()[0]] {
			erased[t.Keys()[0]] = true
			r.Erased += t.Decisions
		}
		a := ReadAccount(record)
		if a == nil {
			continue
		}
		series := [2]string{a.Pipeline, a.Series}
		more := max(a.Decisions-counted[series], 0)
		counted[series] += more
		if a.Pipeline == "" {
			r.Earlier += more
		} else {
			r.Expired += more
		}
	}
	return r
}
