package scorecard

// Warnings are what a reader must know to read the figures correctly. Document has them too.
func (c Scorecard) Warnings() (all []string) {
	if c.Unusable > 0 {
		all = append(all, c.unusableWarning())
	}
	if c.Panel.Undecided > 0 {
		all = append(all, c.undecidedWarning())
	}
	return all
}

func (c Scorecard) unusableWarning() string {
	return "Left out: " + count(c.Unusable, "label") + " that the policy gives no meaning to. A gate's label is a word such as pass or fail."
}

func (c Scorecard) undecidedWarning() string {
	if c.Pipeline == "" {
		return count(c.Panel.Undecided, "labelled item") + " had no majority. A tie counts as its chance of being right, and too few votes as wrong."
	}
	return count(c.Panel.Undecided, "labelled review") + " had no result, which counts against the panel."
}
