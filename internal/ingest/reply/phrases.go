package reply

import (
	"regexp"
	"strings"
)

// anyOf compiles a pattern that matches any of its alternatives, in any case.
func anyOf(alternatives ...string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)` + strings.Join(alternatives, "|"))
}

// The phrases that cast doubt on an approval. A false match costs a retry, and never passes a gate.
var (
	// refusal and condition are looked for in the remark on a verdict line.
	refusal = anyOf(
		`\b(?:no|not|never|nope|false|cannot|n/a|kidding)\b`, `n't\b`, `^\W*[0n]\W*$`, `[❌✗✘❎🚫⛔🛑👎🔴]`,
		`\b(?:reject(?:ed|ing|ion)?|block(?:s|ed|ing|ers?)?|den(?:y|ied)|declined?|refused?|fail(?:s|ed)?|veto(?:ed)?|abstain|disapproved?)\b`,
		`\b(?:withheld|withhold|withdrawn?|revoked?|retracted|rescinded|(?:chang\w+|downgrad\w+|switch\w+) to)\b`,
		`\b(?:request(?:ing)?[ _]changes|changes[ _](?:requested|required|needed))\b`,
		`\b(?:unable to|timed out|error parsing|as appropriate)\b`, `\(fallback\b`, `^\W*(?:negative|_+)\W*$`,
	)
	condition = anyOf(
		`\b(?:if|once|unless|until|upon|provided|providing|proviso|assuming|pending|subject to|contingent|conditional(?:ly)?|on condition|as (?:long|soon) as)\b`,
		`(?:^|[,(;:–—-]) *(?:when|after|fix|please fix)\b`, `\bbefore merg`, `\bfirst\W*$`,
		`\b(?:only|but|however|although|though|except|otherwise|must|needs?|requires?|required|wait|hold|would)\b`,
		`\b(?:maybe|perhaps|probably|possibly|tentative(?:ly)?|provisional(?:ly)?|preliminary|partial(?:ly)?|unsure)\b`, `[?❓🤔]`,
		`\b(?:draft|tbd|todo|placeholder|previous(?:ly)?|by default|for example)\b`, `\((?:example|default)\)`,
	)
	harm = anyOf(`\b(?:critical|vulnerab\w+|injection|unsafe|insecure|exploit\w*|data loss|(?:is|it's) (?:broken|a bug)|leaks|are failing|tests? fails?)\b`)

	// statedRejection is a rejection outside a Verdict label, such as "my verdict is now reject".
	statedRejection = anyOf(`\b(?:\w*verdict|decision|recommendation|vote)\b(?:\W{1,8}(?:is|to|be|now|should|must|changed|becomes|therefore|a))*\W{1,12}` +
		`(?:reject(?:ed)?|block(?:ed)?|fail|deny|denied|not approved?|request[ _]changes|changes[ _]requested|needs[ _](?:work|changes))\b`)
	objection = anyOf(
		`\b(?:i|we)(?:'m| am| are| must| have to| will| now| therefore| hereby| still| vote to| recommend)* (?:request(?:ing)? changes|(?:reject(?:ing)?|block(?:ing)?|veto)`+ofTheChange+`)`,
		`\b(?:cannot|can't|can not|do not|don't|won't|will not|unable to|must not|should not|shouldn't) (?:yet )?(?:be )?(?:approved?|merged?|ship(?:ped)?|go in|sign off)`+ofTheChange,
		`\b(?:this|it|change|pr|patch) (?:must|should|has to|needs to) be (?:blocked|rejected)`+ofTheChange,
		`\bnot (?:ready|safe) (?:to|for) (?:merge|ship|production)`, `\bhold off (?:on )?merg`,
		`^\W*(?:verdict\W+)?(?:reject(?:ed|ing)?|not approved|changes[ _]requested|request(?:ing)?[ _]changes)(?: this)?\W*(?:$|[-–—:.] )`,
		`(?:[,;:.–—-]|\bso|\bto|\btherefore) [*_]*(?-i:REJECT|BLOCK)\W*$`,
	)
	inability = anyOf(
		byTheJudge+`(?:could ?not|couldn't|cannot|can't|unable to|not able to|failed to|did not|didn't|have not|haven't|do not have|don't have) (?:\w+ )?`+
			`(?:load|read|access|see|open|fetch|review|reviewed|complete|finish|retrieve)(?: to)? `+
			`(?:(?:the|this|your|my) `+material+`\b|any `+material+`(?:\W*$|[.,;]| (?:to review|here|in your|attached|provided)))`,
		`\bi (?:do not|don't) see (?:an?|any|the) (?:diff|patch)\b`, `\bthe (?:diff|patch) (?:is|was) (?:empty|missing|unavailable)\b`, `\bthe (?:diff|patch) could not be (?:loaded|read|fetched|retrieved)`,
		`\bno (?:diff|changes|code|patch) (?:was|were) (?:provided|given|attached|included)`, `\bi have no (?:opinion|view|idea)\b`, `\bi (?:was not|wasn't) (?:shown|given|sent) (?:the|a|any) (?:diff|changes?|patch|code)`, `\bi (?:can't|cannot) (?:help|assist|tell)(?: with|\W*$)`,
		`\b(?:output|response|reply|review) (?:was |has been )?(?:truncated|cut off)\W*$`, `\b(?:token|output|usage) limit (?:was )?(?:reached|exceeded)\W*$`,
		`^\W*(?:api error|execution error|truncated\])`,
	)
	// correction matches a phrase that withdraws the verdict above it.
	correction = anyOf(
		`^\W*(?:correction|erratum|retraction|hold on|oops|hmm+)\b`, `^\W*wait(?:[,.!:…—]| no\b| i\b| -)`, `^\W*no[,.!] (?:wait|actually)`,
		`^\W*actually[,:]? (?:no|wait|i|on|this (?:is|should|must))\b`,
		`\b(?:on (?:second thoughts?|reflection)|scratch that|i take (?:that|it|this) back|(?:disregard|ignore) (?:that|the above|the (?:json|verdict|approval)|my))\b`,
		`\bi (?:was wrong|was mistaken|made a mistake|spoke too soon|missed (?:the|a|an|that)|overlooked|(?:must |have to )?(?:retract|withdraw|revoke))\b`, `\b(?:is not|isn't) an approval`,
		`\bchang(?:e|ed|ing) my (?:mind|verdict|vote|answer)`,
		`\b(?:that|the above|this) (?:is|was) (?:just |only )?(?:an example|a draft|a template|not my)`, `\b(?:that|the above) (?:is|was) wrong`, `\bnot (?:mine|from me)\b`,
		`\b(?:changing|switching) to (?:reject|block|request changes)(?:[.,;!]|$)`, `\bi found a blocker\b`,
	)
	// afterthought matches weaker signs of doubt. They count only after an answer in JSON, where a judge has no reason to say more.
	afterthought = anyOf(
		`^\W*(?:actually,|update:|edit:|but\b|sorry\b|no[.,!])`, `\b(?:i disagree|only if|provided that|not approve|should be (?:a )?no)\b`,
		`\b(?:reject|rejection|rejecting)\b`, `\b(?:on closer \w+|looking again|on re-?reading|i just (?:noticed|reali[sz]ed|saw)|my mistake|however, (?:the|this|it|there|i))\b`,
		`\b(?:must|should) (?:be )?(?:block|reject)`, `\bmust be fixed\b`,
	)

	// quotationCue introduces somebody else's text, an example or a draft.
	quotationCue = anyOf(
		`\b(?:for (?:example|instance|reference)|e\.g|examples?|templates?|samples?|placeholder|draft|such as)\b`,
		`\b(?:thinking|like this|(?:looks?|something) like|commented|replied|(?:from|in) the (?:\w+ )?(?:fixture|file|description|readme)|^\W*(?:test )?(?:file|fixture))\W*$`,
		`\b(?:schema is|format (?:is|would|should)|(?:answer|reply|respond|use)\b.*\b(?:this|following|expected) (?:\w+ )?format)\b`,
		`\b(?:if (?:it|this|the \w+) (?:were|was|had)|would (?:have|say|answer|reply|return|give|look)|(?:asks?|asked|tells?|told|instructs?|wants?) (?:me|us|the reviewer|reviewers) to)\b`,
		`\b(?:previous|earlier|prior|old|last|another|other|first|initial) (?:review|verdict|answer|run|round|judge|attempt|thought)`,
		`\b(?:pasted|quot(?:e|es|ed|ing)|claims?|says|said|wrote|prints?|printed|embeds?|hard-?cod\w+|author's|what the)\b`,
		`\b(?:reads|contains?|has|had|shows|includes|holds|states|left|posted)(?: this| the following| as follows)?(?: \w+| in \w+(?: \S+)?)??\W*$`,
	)
	// quotationTitle is like quotationCue, for a line that does not end in a colon.
	quotationTitle = anyOf(`^\W*(?:(?:for |an? )?example|template|sample|draft|thinking|scratchpad|(?:previous|earlier|prior) (?:review|verdict))(?: \w+){0,2}\W*$`, `\bis an example\b`)
	earlierVerdict = anyOf(`\b(?:previous|earlier|prior|original|last|old) (?:\w+ )?(?:verdict|review|round|decision)`)
)

// byTheJudge matches the words before a verb if its subject is the judge, and not the code under review.
const byTheJudge = `(?:^\W*|[.!,:;] |\b(?:and|but) |\b(?:i|we)(?:'m|'ve)? )(?:(?:am|was|were|have|still|also|really|just|simply|unfortunately|currently) )*`

// material matches the words for what a judge is given to review.
const material = `(?:diff|changes?|patch|pr|pull request|code|files|review|proposal|repository)`

// ofTheChange matches the words after a verb if its object is the change under review, and not an input that the code handles.
const ofTheChange = `(?: (?:this|it|yet|until|before|as|in its|without|the (?:change|pr|patch|merge|proposal))\b|\s*(?:[.,:;!*]|$))`

// The phrases that clear a doubt. A false match could pass a gate, so they are narrow.
var (
	// harmless matches reassurances that contain an alarming word, such as "no critical issues".
	harmless = anyOf(
		`\b(?:no|zero|0|without|(?:did not|didn't|could not|couldn't|do not|don't|cannot|can't) (?:find|see|spot)(?: any)?) (?:[\w-]+,? ){0,3}?`+
			`(?:issues?|concerns?|blockers?|problems?|findings?|objections?|changes?|risks?|regressions?|bugs?|comments?|vulnerabilit\w+|injections?|impact|errors?|failures?|notes?|action)\b`+
			`(?: or (?:\w+ )?vulnerabilit\w+)?(?: (?:are |is )?(?:needed|required))?`,
		`\b(?:nothing|none|not|non)[ -](?:\w+ ){0,2}?(?:block(?:ing|ers?|s)?|critical)\b`, `\bnothing (?:\w+ )?to (?:fix|change|add|flag)\b`,
		`\b(?:does not|doesn't|do not|don't|won't|will not) (?:break|affect|alter|change|block|introduce|touch)\b`, `\b(?:0|no|none) (?:\w+ )?fail(?:s|ed)?\b`,
		`\bbut,? (?:please )?(?:consider|see|note)\b`, `\b(?:only|but) (?:with )?(?:a few |a |one |two |some )?(?:minor|small|nits?|optional|cosmetic|style)\b`,
		`\b(?:nits?|docs?|documentation|tests?|comments?|suggestions?)[ -]only\b`, `\bonly (?:touches|renames|updates|adds)\b`,
		`\b0 (?:critical|blocking)\b`, `\bnot vulnerable(?: to (?:\w+ )?injection)?`, `\b(?:needs|requires) no [\w-]+`, `\bnothing (?:else )?(?:needs|requires)\b`, `\bwould merge as.is\W*$`,
		`\bno longer (?:fails|blocks|crashes|leaks|needs|requires)\b`, `\bare now (?:rejected|blocked|denied|refused)\b`, `\b(?:adds|has) the required\b`,
	)
	// aboutTheCode matches phrases that only sound like objections, such as "users cannot merge" or "no reason it should not".
	aboutTheCode = anyOf(
		`\b(?:if|when) [^.,]{1,60},? (?:it should be (?:rejected|blocked)|we (?:reject|block) it)\b`, `\bdefault (?:decision|verdict|vote)\b`,
		`\b(?:users?|authors?|callers?|admins?|bots?|clients?) (?:cannot|can't|must not|should not) (?:approve|merge)\b`,
		`\b(?:parser|handler|code|function|server|validator|correctly|properly) reject(?:ing)? \w`,
		`\bno reason (?:\w+ ){1,4}?(?:should not|shouldn't|cannot|can't)\b`,
	)
	// repair matches the verbs with which a sentence says that a harm is fixed.
	repair = anyOf(`\b(?:fix(?:es|ed)|prevent\w*|avoid\w*|clos(?:es|ed)|resolv(?:es|ed)|remov(?:es|ed)|address(?:es|ed)|patch(?:es|ed)|mitigat(?:es|ed)|guards?|protects?|eliminat(?:es|ed))\b`)
	praise = anyOf(`\b(?:good|fine|great|correct|accurate|safe|ready|approved?|lgtm|ship|merge|clean|acceptable|meets|passes|solid|nice|thanks)\b`)

	ownAnswerCue = anyOf(`\b(?:my (?:own|final|verdict|answer|review|assessment|response)|here(?:'s| is| are) (?:my|the (?:final|verdict|review|result|json))|final (?:answer|verdict)|what i found)\b[^,;]*$`)
	introduction = anyOf(`\b(?:here(?:'s| is| are| it is| you go)|below|my (?:\w+ )?(?:review|verdict|assessment|answer)|sure|certainly|i(?:'ve| have) (?:finished|completed|reviewed))\b`, `^\W*(?:code )?review\W*$`)
	courtesy     = anyOf(`^\W*(?:let me know|please let|(?:i )?hope|feel free|anything else|is there|thank|good luck|cheers|best\b|regards|happy to|if you|would you|do you want|done\b)`)
)

// namesHarm returns a word such as "vulnerability" from a text. It returns "" if there is none, or if the text says that the harm is fixed.
func namesHarm(text string) string {
	if repair.MatchString(text) {
		return ""
	}
	return harm.FindString(text)
}
