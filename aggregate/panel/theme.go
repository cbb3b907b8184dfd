package panel

import (
	"strings"

	"github.com/gavel/gavel/events"
)

// topic is what a point is about. If its words fit two topics equally well, the one that is listed first wins.
type topic uint8

const (
	general topic = iota
	security
	data
	architecture
	performance
	scope
	innovation
	topics
)

var themes = [topics]string{"general", "security", "data", "architecture", "performance", "scope", "innovation"}

// lenses has, for each topic, the name of the judge who specialises in it.
var lenses = [topics]string{security: "Skeptic", architecture: "Purist", performance: "Optimizer", scope: "Pragmatist", innovation: "Innovator"}

func lens(judge string) topic {
	for t := security; t < topics; t++ {
		if t != data && strings.EqualFold(judge, lenses[t]) {
			return t
		}
	}
	return general
}

func (t topic) sensitive() bool { return t == security || t == data }

// cue is a word's evidence for a topic. A theme needs one word of weight plain, or two of weight hint.
type cue struct {
	topic  topic
	weight uint8
}

const (
	hint  = 1
	plain = 2
)

var cues = new(lexicon[cue]).
	define(cue{security, plain}, `security secure* insecure insecurely vulnerable vulnerability* exploit* exploitable attack* attacker*
		auth authn authz authentication authenticate* unauthenticated authorization authorisation authorize* authorise* unauthorized unauthorised
		password* credential* secret* encrypt* encryption unencrypted plaintext cleartext tls ssl oauth jwt mfa 2fa rbac cors
		injection xss csrf ssrf rce idor cve ddos spoof* phishing malicious sanitize* sanitise* unsanitized unsanitised sanitization
		privacy gdpr hipaa pii ccpa breach* privilege* hijack* forgery rate-limit* access-control* api-key* private-key*
		path-traversal directory-traversal brute-force* cross-site personal-data data-leak* code-execution buffer-overflow*`).
	define(cue{security, hint}, `token* session* permission* expire* expiry expiration expose* leak* abuse* spam login* cookie*
		consent compliance sensitive untrusted unvalidated bypass* admin* signature* hash*`).
	define(cue{data, plain}, `data-loss data-model* data-integrity data-retention data-consistency data-migration* data-corruption
		data-architecture data-quality lose-data loses-data losing-data schema* corrupt* corruption backup* foreign-key*
		retention-policy* lost-update* referential-integrity`).
	define(cue{data, hint}, `data database* migration* migrate* retention integrity record* row* column* table* transaction*
		lose* lost loss delete* deletion drop dropped drops overwrite* overwritten consistency inconsistent irreversible`).
	define(cue{architecture, plain}, `architecture* architectural architecturally abstraction* coupling coupled decouple* cohesion layering
		modular modularity monolith* monolithic microservice* encapsulation dependency-injection circular-dependency*
		cyclic-dependency* single-responsibility god-object* god-class design-pattern* interface-design separation-of`).
	define(cue{architecture, hint}, `interface* layer* module* design* dependency* boundary* pattern* responsibility* complexity structure* component*`).
	define(cue{performance, plain}, `performance perf latency* throughput slow* slower slowly slowdown* cache* uncached bottleneck*
		scalability scalable quadratic cpu n-1 memory-leak* memory-usage response-time* load-test* table-scan* unindexed`).
	define(cue{performance, hint}, `scale* expensive memory query* index* load* fast faster speed optimize* optimise* optimization overhead inefficient pagination`).
	define(cue{scope, plain}, `scope* mvp timeline* roadmap* overscoped phased phase-1 phase-2 phase-one feature-creep yagni user-value business-value`).
	define(cue{scope, hint}, `phase* ambitious deadline* budget* effort estimate* months weeks milestone* feature* release* defer`).
	define(cue{innovation, plain}, `innovation* innovative novel novelty outdated cutting-edge forward-thinking`).
	define(cue{innovation, hint}, `modern modernize* legacy technology* tech creative experiment* conventional`)

// topicOf returns the topic with the most evidence in a text, or general if no topic's evidence reaches least.
func topicOf(text string, least int) topic {
	var evidence [topics]int
	for c := range cues.read(text) {
		evidence[c.topic] += int(c.weight)
	}
	best := general
	for t := security; t < topics; t++ {
		if evidence[t] >= least && evidence[t] > evidence[best] {
			best = t
		}
	}
	return best
}

// ground says where a theme was taken from. A later one is more reliable.
type ground uint8

const (
	noGround ground = iota
	byLens
	byWords
	byCategory
)

type theme struct {
	name   string
	topic  topic
	ground ground
}

// themeOf returns a source's own category. Without one it goes by the source's words, and then by its judge's speciality in lenses.
func themeOf(s *events.Source) theme {
	if category := events.Fold(s.Category); category != "" {
		return theme{category, topicOf(category, hint), byCategory}
	}
	for _, text := range [...]string{s.Text, s.Detail} {
		if t := topicOf(text, plain); t != general {
			return theme{themes[t], t, byWords}
		}
	}
	if t := lens(s.Judge); t != general {
		return theme{themes[t], t, byLens}
	}
	return theme{name: themes[general]}
}

// outranks reports whether a merged point should take this theme in place of another source's.
func (t theme) outranks(other theme) bool {
	if t.ground != other.ground {
		return t.ground > other.ground
	}
	return t.topic.sensitive() && !other.topic.sensitive()
}
