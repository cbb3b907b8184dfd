package merge

import (
	"regexp"
	"slices"
	"strings"
)

// advisoryID matches the id of a published vulnerability. Weakness classes such as CWE-79 are left out, because one
// defect often belongs to several.
var advisoryID = regexp.MustCompile(`(?i)^(?:` +
	`GHSA(?:-[a-z0-9]{4}){3}` +
	`|SNYK-[a-z0-9]+(?:-[a-z0-9]+)*?-\d{4,}` +
	`|(?:CVE|CAN|GO|RUSTSEC|PYSEC|OSV|MAL|GSD|HSEC|PSF|RSEC|JLSEC|GMS|WS|ZDI|ELSA|GLSA|MGASA|VMSA|TEMP|SONATYPE|EUVD|CNVD|JVNDB` +
	`|RH[SBE]A|AL[SBE]A|RL[SX]A|ALAS\d*|(?:OPEN)?SUSE-[SR]U|BIT(?:-[a-z0-9]+)+?)-\d{2,}[-:]\d+` +
	`|(?:DSA|DLA|USN|NSWG-ECO|NPM|XRAY|PYUP)-\d{3,}(?:-\d+)?` +
	`)`)

// maxAdvisories bounds the cost of comparing two findings.
const maxAdvisories = 64

// advisories is a sorted set of advisory ids, each in the letter case that its publisher uses.
type advisories []string

// Advisories lists the ids of the vulnerabilities that a finding is about. The rule is trusted before the title, and
// the title before the detail, because a description often mentions related vulnerabilities too.
func (item Item) Advisories() []string {
	for _, text := range []string{item.Rule, item.Title, item.Detail} {
		if ids := advisoriesIn(text); len(ids) > 0 {
			return ids
		}
	}
	return nil
}

func advisoriesIn(text string) advisories {
	var ids advisories
	for len(ids) < maxAdvisories {
		_, id, after := cutAdvisory(text)
		if id == "" {
			break
		}
		if !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
		text = after
	}
	slices.Sort(ids)
	return ids
}

// cutAdvisory cuts text around its first advisory id. The pattern is tried only on words that a hyphen follows, since
// searching all text with it would take longer than the rest of merging.
func cutAdvisory(text string) (before, id, after string) {
	const longest = 100
	for from := 0; ; {
		offset := strings.IndexByte(text[from:], '-')
		if offset < 0 {
			return text, "", ""
		}
		start := from + offset
		for start > from && classes[text[start-1]] >= digit {
			start--
		}
		if match := advisoryID.FindString(head(text[start:], longest)); match != "" {
			return text[:start], spellAdvisory(match), text[start+len(match):]
		}
		from += offset + 1
	}
}

func spellAdvisory(id string) string {
	id = strings.ToUpper(id)
	if rest, ok := strings.CutPrefix(id, "GHSA"); ok {
		return "GHSA" + strings.ToLower(rest)
	}
	return id
}

// conflict reports whether two findings are about different vulnerabilities. One vulnerability can have an id in each
// database, so "CVE-1 (GHSA-a)" agrees with "CVE-1". It does not agree with "CVE-1 and CVE-2".
func (a advisories) conflict(b advisories) bool {
	if len(a) == 0 || len(b) == 0 {
		return false
	}
	return !a.shares(b) || a.addsTo(b) || b.addsTo(a)
}

func (a advisories) shares(b advisories) bool {
	return slices.ContainsFunc(a, func(id string) bool { return slices.Contains(b, id) })
}

// addsTo reports whether a has an id that b lacks, from a database that b also cites.
func (a advisories) addsTo(b advisories) bool {
	return slices.ContainsFunc(a, func(id string) bool {
		database := id[:strings.IndexByte(id, '-')+1]
		return !slices.Contains(b, id) && slices.ContainsFunc(b, func(other string) bool { return strings.HasPrefix(other, database) })
	})
}
