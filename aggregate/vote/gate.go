package vote

import (
	"fmt"
	"math/big"
	"slices"

	"github.com/gavel/gavel/aggregate/internal/exact"
)

// passList is the set of labels in params.pass, in the form that spelling returns. It is nil if the params have no such list.
type passList map[string]bool

func passListOf(p Params) passList {
	if p.Pass == nil {
		return nil
	}
	list := passList{}
	for _, label := range p.Pass {
		list[spelling(label)] = true
	}
	return list
}

func (l passList) has(label string) bool { return l != nil && l[spelling(label)] }

// sides has a vote's labels, heaviest first, with what each means for the gate. Labels without any weight are left out.
type sides struct {
	labels   []string
	meanings []meaning
	// favour is the total weight of the labels that pass. against is the total weight of the refusals and unclear answers.
	favour, against *big.Rat
}

func (l passList) sides(p voteCount) sides {
	s := sides{favour: new(big.Rat), against: new(big.Rat)}
	for _, each := range p.byLabel {
		if each.weight.Sign() > 0 {
			s.labels = append(s.labels, each.label)
		}
	}
	s.meanings = meaningsOf(s.labels)
	for i, label := range s.labels {
		if l != nil {
			s.meanings[i] = l.meaningOf(label)
		}
		switch s.meanings[i] {
		case approval:
			s.favour.Add(s.favour, p.byLabel[i].weight)
		case refusal, unclear:
			s.against.Add(s.against, p.byLabel[i].weight)
		case class:
		}
	}
	return s
}

// meaningOf reads a label under a pass list. Only a label on the list approves.
func (l passList) meaningOf(label string) meaning {
	if l.has(label) {
		return approval
	}
	if read := meaningOf(label); read != approval {
		return read
	}
	return class
}

// objection says why the winning label does not pass the gate, or returns "".
func (l passList) objection(s sides) string {
	const remedy = "; if it should pass, list it in params.pass"
	verdict := slices.IndexFunc(s.meanings, func(m meaning) bool { return m == approval || m == refusal })
	switch winner := s.meanings[0]; {
	case winner == approval:
		return ""
	case winner == refusal || l != nil:
		return notPassing
	case winner == unclear:
		return "and is not a plain approval" + remedy
	case verdict >= 0:
		return fmt.Sprintf("and beside %q it is not known to be an approval%s", s.labels[verdict], remedy)
	}
	return ""
}

// outweighed reports whether an approval leads only because the votes against it are worded in different ways.
func (s sides) outweighed() bool { return s.meanings[0] == approval && s.against.Cmp(s.favour) >= 0 }

// settled reports whether the gate stays the same whatever labels the unheard judges send, given that the leading label wins.
func (l passList) settled(s sides, unheard *big.Rat) bool {
	if l == nil && slices.ContainsFunc(s.labels, func(label string) bool { return meaningOf(label) == class }) {
		// One more label could change how these are read: a 2 would turn 0 and 1 from no and yes into classes.
		winner := meaningOf(s.labels[0])
		return winner == refusal || winner == unclear
	}
	if s.meanings[0] != approval {
		return true
	}
	return s.favour.Cmp(exact.Sum(s.against, unheard)) > 0 || s.against.Cmp(exact.Sum(s.favour, unheard)) >= 0
}
