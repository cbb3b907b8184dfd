package merge

// Rules are the parameters that differ between versions of the core's rules. Everything else in this package is shared
// by all versions, so a change to it must not change a result: stored reviews replay through it.
type Rules struct {
	// Identity lets facts overrule wording. Findings then stay apart when they are in different files, name different
	// advisories, or are two results of one scanner. Without it, an Item's Tool, Rule and EndLine are ignored.
	Identity bool
	// PhraseSwaps keeps apart two titles that differ only in a short phrase that says where the problem is.
	PhraseSwaps bool
	// SameLine compares two judges' findings on one line by the kind of defect that they describe.
	SameLine bool
	// PartWeight is the squared weight of one part of an identifier, where a topical word has 1.
	PartWeight float32
	// UnsharedWeight scales, in a long finding, the terms that no other finding has.
	UnsharedWeight float32
}

// The rules of the newest version. Under Loose more long findings merge, both rightly and wrongly.
var (
	Latest = Rules{Identity: true, PhraseSwaps: true, SameLine: true, PartWeight: 0.3, UnsharedWeight: 1}
	Loose  = Rules{Identity: true, PhraseSwaps: true, SameLine: true, PartWeight: 0.3, UnsharedWeight: 0.7}
)
