package config

import (
	"cmp"
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// decoder fills structs from a tree. The YAML library's own decoder is not used,
// because its errors name Go types and quote the file, which may hold secrets.
type decoder struct {
	// uses reports whether a section's environment variables must be set.
	uses func(section string) bool
}

func (d decoder) decode(n *node, path []string, into reflect.Value) error {
	err := d.fill(n, path, into)
	if _, ok := errors.AsType[*problem](err); ok || err == nil {
		return err
	}
	if _, ok := errors.AsType[unsetError](err); ok && !d.uses(path[0]) {
		return nil
	}
	return &problem{line: n.line, path: path, err: err}
}

func (d decoder) fill(n *node, path []string, into reflect.Value) (err error) {
	if n.kind == null {
		return nil
	}
	switch target := into.Addr().Interface().(type) {
	case *JSON:
		*target, err = n.appendJSON(nil)
		return err
	case encoding.TextUnmarshaler:
		text, err := n.scalar()
		if err != nil {
			return err
		}
		return target.UnmarshalText([]byte(text))
	}
	switch kind := into.Kind(); {
	case kind == reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		return d.fill(n, path, into.Elem())
	case kind == reflect.Slice:
		return d.fillList(n, path, into)
	case kind != reflect.Struct && kind != reflect.Map:
		return fillScalar(n, into)
	case n.kind != mapping:
		return errors.New("expected keys with values, such as {name: value}")
	case kind == reflect.Map:
		return d.fillMap(n, path, into)
	default:
		return d.fillStruct(n, path, into)
	}
}

func (d decoder) fillList(n *node, path []string, into reflect.Value) error {
	children := n.children
	if n.kind == scalar && into.Type() == reflect.TypeFor[Names]() {
		children = []*node{n}
	} else if n.kind != list {
		return errors.New("expected a list, such as [a, b]")
	}
	into.Set(reflect.MakeSlice(into.Type(), len(children), len(children)))
	for i, child := range children {
		if err := d.decode(child, under(path, strconv.Itoa(i)), into.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

func (d decoder) fillMap(n *node, path []string, into reflect.Value) error {
	into.Set(reflect.MakeMap(into.Type()))
	for _, child := range n.children {
		value := reflect.New(into.Type().Elem()).Elem()
		if err := d.decode(child, under(path, child.key), value); err != nil {
			return err
		}
		into.SetMapIndex(reflect.ValueOf(child.key).Convert(into.Type().Key()), value)
	}
	return nil
}

// fillStruct fills the fields that have a yaml tag, including those of embedded structs.
func (d decoder) fillStruct(n *node, path []string, into reflect.Value) error {
	var keys []string
	fields := map[string][]int{}
	for _, field := range reflect.VisibleFields(into.Type()) {
		if key := field.Tag.Get("yaml"); key != "" {
			keys = append(keys, key)
			fields[key] = field.Index
		}
	}
	for _, child := range n.children {
		index, ok := fields[child.key]
		if !ok {
			return &problem{line: child.line, path: path, err: fmt.Errorf("unknown key %.60q; the keys here are %s", child.key, strings.Join(keys, ", "))}
		}
		if err := d.decode(child, under(path, child.key), into.FieldByIndex(index)); err != nil {
			return err
		}
	}
	return nil
}

func fillScalar(n *node, into reflect.Value) error {
	text, err := n.scalar()
	switch {
	case err != nil:
		return err
	case into.Kind() == reflect.String:
		into.SetString(text)
	case into.Kind() == reflect.Bool:
		truth, known := truths[strings.ToLower(text)]
		into.SetBool(truth)
		if !known {
			return errors.New("expected true or false")
		}
	case into.CanInt():
		number, err := strconv.ParseInt(text, 10, into.Type().Bits())
		into.SetInt(number)
		if err != nil {
			return errors.New("expected a whole number")
		}
	default:
		number, err := strconv.ParseFloat(text, 64)
		into.SetFloat(number)
		if err != nil {
			return errors.New("expected a number")
		}
	}
	return nil
}

var truths = map[string]bool{"true": true, "yes": true, "on": true, "false": false, "no": false, "off": false}

func under(path []string, name string) []string { return append(slices.Clip(path), cmp.Or(name, `""`)) }
