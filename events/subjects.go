package events

import (
	"cmp"
	"net/url"
	"strings"
	"unicode/utf8"
)

// Namespace is the prefix of every subject, stream and bucket of one gavel
// installation. The zero value is "gavel".
//
// The methods escape their arguments, so they give subjects to publish on, not filters.
type Namespace string

// SenderPipeline is the sender of every event that no judge, role or authority sends.
const SenderPipeline = "pipeline"

func (n Namespace) String() string {
	if n == "" {
		return "gavel"
	}
	return string(n)
}

// Check refuses a prefix that cannot be part of a subject and a stream name.
func (n Namespace) Check() error { return checkToken("prefix", n.String()) }

// LogStream names the stream of everything that is sent to gavel.
func (n Namespace) LogStream() string { return n.stream("LOG") }

// DecisionStream names the stream that holds one decision per review, and nothing else.
func (n Namespace) DecisionStream() string { return n.stream("DECISIONS") }

// NoticeStream names the stream of everything that gavel writes except decisions.
func (n Namespace) NoticeStream() string { return n.stream("NOTICES") }

// Bucket names the KV bucket of per-review state, which only gavel may write.
func (n Namespace) Bucket() string { return n.String() + "_reviews" }

func (n Namespace) stream(name string) string { return strings.ToUpper(n.String()) + "_" + name }

// In is where a sender publishes to a pipeline.
func (n Namespace) In(pipeline, sender string) string {
	return n.subject("in", Escape(pipeline), escapeSender(sender))
}

// Decision is where a review's decision is stored.
func (n Namespace) Decision(pipeline, review string) string {
	return n.subject("decision", Escape(pipeline), Escape(review))
}

// Request is where a review's requests to a role are stored.
func (n Namespace) Request(pipeline string, role Role, review string) string {
	return n.subject("request", Escape(pipeline), Escape(string(role)), Escape(review))
}

// Closed is where the end of a review's follow-ups is stored.
func (n Namespace) Closed(pipeline, review string) string {
	return n.subject("closed", Escape(pipeline), Escape(review))
}

// Amended is where a review's overrides, its dismissals and the notice that it is superseded are stored.
func (n Namespace) Amended(pipeline, review string) string {
	return n.subject("amended", Escape(pipeline), Escape(review))
}

// Batch is where a batch's summary is stored.
func (n Namespace) Batch(pipeline, batch string) string {
	return n.subject("batch", Escape(pipeline), Escape(batch))
}

// Refused is where a sender's refusals are stored.
func (n Namespace) Refused(pipeline, sender string) string {
	return n.subject("refused", Escape(pipeline), escapeSender(sender))
}

// Receipt is where gavel answers an event whose ReceiptHeader is token. The
// sender is one token here, so that a permission can name it exactly.
func (n Namespace) Receipt(pipeline, sender, token string) string {
	return n.subject("receipt", Escape(pipeline), Escape(sender), Escape(token))
}

// Filter matches the subjects of one kind, such as "decision" or "refused", in
// one pipeline, or in all of them if pipeline is empty.
func (n Namespace) Filter(kind, pipeline string) string {
	if pipeline == "" {
		return n.subject(kind, ">")
	}
	return n.subject(kind, Escape(pipeline), ">")
}

func (n Namespace) subject(tokens ...string) string {
	return n.String() + "." + strings.Join(tokens, ".")
}

// CheckPipeline refuses a name that is not letters, digits, "-" and "_".
func CheckPipeline(name string) error { return checkToken("pipeline", name) }

// CheckPipelineFilter is like CheckPipeline, but accepts the empty name, which stands for every pipeline.
func CheckPipelineFilter(name string) error { return CheckPipeline(cmp.Or(name, "all")) }

func checkToken(field, name string) error {
	if err := CheckName(field, name); err != nil {
		return err
	}
	if strings.Trim(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_") != "" {
		return Invalid.Errorf("%s %q may hold only letters, digits, - and _", field, name)
	}
	return nil
}

// Escape makes any text one subject token: "%", ".", "*", ">" and every byte
// outside 0x21-0x7E become %XX.
func Escape(text string) string {
	const digits = "0123456789ABCDEF"
	out := make([]byte, 0, 64)
	for _, c := range []byte(text) {
		if c < 0x21 || c > 0x7E || c == '%' || c == '.' || c == '*' || c == '>' {
			out = append(out, '%', digits[c>>4], digits[c&15])
		} else {
			out = append(out, c)
		}
	}
	return string(out)
}

// escapeSender keeps the dots of a name such as gpt-4.1, unless they would make an empty token.
func escapeSender(name string) string {
	if person := AuthorityName(name); person != "" {
		return AuthoritySender(Escape(person))
	}
	tokens := strings.Split(name, ".")
	for i, token := range tokens {
		if token == "" {
			return Escape(name)
		}
		tokens[i] = Escape(token)
	}
	return strings.Join(tokens, ".")
}

// Unescape decodes %XX. Text that is not validly encoded UTF-8 is returned as
// it is, because some SDKs send a literal "%" unescaped.
func Unescape(text string) string {
	if decoded, err := url.PathUnescape(text); err == nil && utf8.ValidString(decoded) {
		return decoded
	}
	return text
}

// Fold gives the form in which judges' names and verdict words are compared.
func Fold(name string) string { return strings.ToLower(strings.TrimSpace(name)) }
