package scan

import (
	"cmp"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/gavel/gavel/events"
	"github.com/gavel/gavel/internal/lib/jsondoc"
)

// sarifIndex holds the parts of a SARIF run that its results and notifications refer to.
type sarifIndex struct {
	driver, bases        *jsondoc.Node
	artifacts            []*jsondoc.Node
	rules, notifications descriptors
	// overrides has, for each invocation, the levels that it gave to rules.
	overrides []map[*jsondoc.Node]string
}

func newSARIFIndex(run *jsondoc.Node) *sarifIndex {
	s := &sarifIndex{
		driver:        run.Get("tool", "driver"),
		bases:         run.Get("originalUriBaseIds"),
		artifacts:     run.Get("artifacts").Elements(),
		rules:         newDescriptors(run.Get("tool"), "rules"),
		notifications: newDescriptors(run.Get("tool"), "notifications"),
	}
	for _, invocation := range run.Get("invocations").Elements() {
		s.overrides = append(s.overrides, s.rules.overrides(invocation.Get("ruleConfigurationOverrides")))
	}
	return s
}

// descriptors are a tool's rules, or its kinds of notification.
type descriptors struct {
	driver     []*jsondoc.Node
	extensions [][]*jsondoc.Node
	byID       map[string]*jsondoc.Node
}

func newDescriptors(tool *jsondoc.Node, member string) descriptors {
	d := descriptors{driver: tool.Get("driver", member).Elements(), byID: map[string]*jsondoc.Node{}}
	for _, extension := range tool.Get("extensions").Elements() {
		d.extensions = append(d.extensions, extension.Get(member).Elements())
	}
	for _, list := range append([][]*jsondoc.Node{d.driver}, d.extensions...) {
		for _, descriptor := range list {
			if id := descriptor.Get("id").Text(); id != "" && d.byID[id] == nil {
				d.byID[id] = descriptor
			}
		}
	}
	return d
}

// find looks a descriptor up by its id, then by its index, then by the id that a sub-rule's id starts with.
func (d descriptors) find(id string, index, reference *jsondoc.Node) *jsondoc.Node {
	list := d.driver
	if component := reference.Get("toolComponent", "index"); component != nil {
		list = elementAt(d.extensions, component)
	}
	indexed := elementAt(list, index)
	if indexed != nil && indexed.Get("id").Text() == id {
		return indexed
	}
	return cmp.Or(d.byID[id], indexed, d.byID[id[:max(strings.LastIndexByte(id, '/'), 0)]])
}

// overrides returns the level that a list of configuration overrides gives to each descriptor.
func (d descriptors) overrides(list *jsondoc.Node) map[*jsondoc.Node]string {
	levels := map[*jsondoc.Node]string{}
	for _, override := range list.Elements() {
		reference := override.Get("descriptor")
		if descriptor := d.find(reference.Get("id").Text(), reference.Get("index"), reference); descriptor != nil {
			levels[descriptor] = override.Get("configuration", "level").Text()
		}
	}
	return levels
}

func elementAt[T any](list []T, index *jsondoc.Node) (element T) {
	if i, ok := index.Number(); ok && i >= 0 && i < float64(len(list)) {
		return list[int(i)]
	}
	return element
}

var placeholder = regexp.MustCompile(`\{\{|\}\}|\{\d+\}`)

// message returns a message's own text or its descriptor's template, with the arguments filled in.
func (s *sarifIndex) message(message, descriptor *jsondoc.Node) string {
	id := message.Get("id").Text()
	text := strings.TrimSpace(cmp.Or(message.Get("text").Text(), message.Text(), descriptor.Get("messageStrings", id, "text").Text(),
		s.driver.Get("globalMessageStrings", id, "text").Text(), message.Get("markdown").Text()))
	arguments := message.Get("arguments").Elements()
	if len(arguments) == 0 {
		return text
	}
	room := events.MaxEventBytes
	return placeholder.ReplaceAllStringFunc(text, func(found string) string {
		i, err := strconv.Atoi(found[1 : len(found)-1])
		switch {
		case len(found) == 2:
			return found[:1]
		case err != nil || i >= len(arguments) || room < 0:
			return found
		}
		argument := arguments[i].Text()
		room -= len(argument)
		return argument
	})
}

// path resolves an artifact location through its chain of base URIs (§3.4.4). An absolute base is
// applied only if it leads under root. Otherwise it names a folder on the scanner's machine, most
// often the checkout, and the relative path is the more useful one.
func (s *sarifIndex) path(location *jsondoc.Node, root string) string {
	const longestChain = 16 // a faulty log may have a cycle
	if location.Get("uri") == nil {
		location = elementAt(s.artifacts, location.Get("index")).Get("location")
	}
	name := pathOfURI(location.Get("uri").Text())
	for range longestChain {
		location = s.bases.Get(location.Get("uriBaseId").Text())
		if name == "" || isAbsolute(name) || location == nil {
			break
		}
		base := pathOfURI(cmp.Or(location.Get("uri"), location).Text())
		joined := path.Join(base, name)
		if isAbsolute(base) && isAbsolute(cleanPath(joined, root)) {
			break
		}
		name = joined
	}
	return name
}
