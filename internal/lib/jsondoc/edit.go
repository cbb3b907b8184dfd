package jsondoc

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// String returns a new string value.
func String(text string) *Node { return &Node{raw: string(appendQuoted(nil, text))} }

// Object returns a new, empty object.
func Object() *Node { return &Node{raw: "{}"} }

// Array returns a new, empty array.
func Array() *Node { return &Node{raw: "[]"} }

func appendQuoted(out []byte, text string) []byte {
	// Ignore the error. It can only be about invalid UTF-8, which AppendQuote has replaced with U+FFFD.
	out, _ = jsontext.AppendQuote(out, text)
	return out
}

// Set replaces an object's member where it stands, or adds it at the end. A nil
// value removes the member. Set returns n, which must be an object.
func (n *Node) Set(name string, value *Node) *Node {
	switch i := n.index(name); {
	case i < 0 && value == nil:
		return n
	case i < 0:
		n.children = append(n.open(), child{name, value})
	case value == nil:
		n.children = slices.Delete(n.children, i, i+1)
	default:
		n.children[i].value = value
	}
	n.edited = true
	return n
}

// SetText is Set with a string.
func (n *Node) SetText(name, text string) *Node { return n.Set(name, String(text)) }

// Append adds an element to n, which must be an array, and returns n.
func (n *Node) Append(element *Node) *Node {
	n.children = append(n.open(), child{value: element})
	n.edited = true
	return n
}

// Remove takes an element that Elements returned out of its array.
func (n *Node) Remove(element *Node) {
	n.children = slices.DeleteFunc(n.open(), func(c child) bool { return c.value == element })
	n.edited = true
}

func (n *Node) changed() bool {
	return n.edited || slices.ContainsFunc(n.children, func(c child) bool { return c.value.changed() })
}
