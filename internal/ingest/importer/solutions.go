package importer

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/ingest/solution"
	"github.com/gavel/gavel/internal/lib/jsondoc"
)

// solutions gathers competing solutions from their packages, their validation report and their scores.
type solutions struct {
	candidates []*candidate
	validation *Place
	card       string
	scores     []scoreFile
}

type candidate struct {
	id       string
	place    Place
	status   string
	blockers *jsondoc.Node
	pack     *jsondoc.Node
}

var developerName = regexp.MustCompile(`(?i)^(?:developer[-_ ](.+)|([a-z]))$`)

// candidateID gives developer_a, "Developer A" and a the one id developer-a. Any other name stays as it is.
func candidateID(name string) string {
	name = strings.TrimSpace(name)
	if found := developerName.FindStringSubmatch(name); found != nil {
		return "developer-" + strings.ToLower(strings.ReplaceAll(found[1]+found[2], "_", "-"))
	}
	return name
}

func (s *solutions) candidate(name string, place Place) *candidate {
	id := candidateID(name)
	key := strings.ReplaceAll(id, "_", "-")
	for _, c := range s.candidates {
		if strings.EqualFold(strings.ReplaceAll(c.id, "_", "-"), key) {
			return c
		}
	}
	c := &candidate{id: id, place: place}
	// Stop storing candidates at one past the limit. That is enough for the core to refuse the review.
	if len(s.candidates) <= events.MaxItems {
		s.candidates = append(s.candidates, c)
	}
	return c
}

func (c *collector) addSolution(k kind, o object) error {
	d, err := c.draft(policyArbitration, o.place)
	if err != nil {
		return err
	}
	s := &d.solutions
	if card := o.Get("card_id").Text(); card != "" {
		if s.card != "" && s.card != card {
			return o.place.Errorf("card_id is %.80q, and an earlier file is about %.80q; give one card's files at a time", card, s.card)
		}
		s.card = card
		d.name(card, o.place)
	}
	switch k {
	case solutionScores:
		v, err := readScores(o)
		s.scores = append(s.scores, scoreFile{v, o})
		return err
	case validationReport:
		d.Described = true
		return s.readValidation(o)
	default:
		d.Described = true
		return s.readPackage(o)
	}
}

func (s *solutions) readPackage(o object) error {
	name := o.Get("developer").Text()
	if strings.TrimSpace(name) == "" {
		return o.place.Errorf(`developer must name the candidate, such as "developer-a"`)
	}
	c := s.candidate(name, o.place)
	if c.pack != nil {
		return o.place.Errorf("%s has a package in %s too; give one package per candidate", c.id, c.place.File)
	}
	c.pack = o.Node
	c.place = o.place
	return nil
}

func (s *solutions) readValidation(o object) error {
	s.validation = &o.place
	var entries []sheet
	for name, entry := range o.Members() {
		if developerName.MatchString(name) && (entry.IsObject() || isStatus(entry.Text())) {
			entries = append(entries, sheet{name, entry})
		}
	}
	for name, entry := range o.Get("developers").Members() {
		entries = append(entries, sheet{name, entry})
	}
	if list := o.Get("developers"); list.IsArray() {
		for _, entry := range list.Elements() {
			entries = append(entries, sheet{cmp.Or(entry.Get("developer").Text(), entry.Get("id").Text()), entry})
		}
	}
	if len(entries) == 0 || len(entries) > events.MaxItems {
		return o.place.Errorf(`the validation report names %d candidates; give from 1 to %d, each with a status under "developers"`, len(entries), events.MaxItems)
	}
	for _, e := range entries {
		c := s.candidate(e.candidate, o.place)
		status := events.Fold(cmp.Or(e.Get("status").Text(), e.Text()))
		switch {
		case !isStatus(status):
			return o.place.Errorf("the status of %.80q is %.40q; write APPROVED or BLOCKED", e.candidate, status)
		case c.status != "" && c.status != status:
			return o.place.Errorf("%s is both approved and blocked; keep one status", c.id)
		}
		c.status = status
		c.blockers = blockersOf(e.Node)
	}
	return nil
}

// blockersOf returns each blocker as text, even if the validator wrote it as an object.
func blockersOf(entry *jsondoc.Node) *jsondoc.Node {
	blockers := jsondoc.Array()
	for _, b := range entry.Get("blockers").Elements() {
		blockers.Append(jsondoc.String(cmp.Or(b.Text(), b.Get("message").Text(), b.Get("description").Text(), string(b.JSON()))))
	}
	return blockers
}

func isStatus(text string) bool {
	return events.Fold(text) == "approved" || events.Fold(text) == "blocked"
}

// addTo gives the review its items and verdicts.
func (s *solutions) addTo(r *Review, judge string) error {
	r.Messages = append(r.Messages, s.verdicts(judge)...)
	// The last tie-breaker favours the first candidate, so the candidates' order must not depend on the order of the paths.
	if !slices.ContainsFunc(s.candidates, func(c *candidate) bool { return !strings.HasPrefix(c.id, "developer-") }) {
		slices.SortFunc(s.candidates, func(a, b *candidate) int { return cmp.Or(len(a.id)-len(b.id), strings.Compare(a.id, b.id)) })
	}
	if len(s.candidates) > 0 {
		r.Folders = map[string]string{}
	}
	for _, c := range s.candidates {
		if s.validation != nil && c.status == "" {
			return c.place.Errorf("%s is not in the validation report %s; give it a status there, or leave it out", c.id, s.validation.File)
		}
		fields := jsondoc.Object().SetText("validation", cmp.Or(c.status, "approved")).Set("blockers", c.blockers).Set("package", c.pack)
		r.Opened.Items = append(r.Opened.Items, events.Item{ID: c.id, Fields: fields.JSON()})
		if c.pack != nil && strings.EqualFold(path.Base(c.place.File), solution.PackageName) {
			r.Folders[c.id] = path.Dir(c.place.File)
		}
	}
	if s.card != "" {
		r.Opened.Context = jsondoc.Object().SetText("card_id", s.card).JSON()
	}
	return nil
}
