// Package lists has the few functions on slices that the standard library lacks.
// An empty result is nil.
package lists

import "slices"

// Map returns what convert gives for each element, in order.
func Map[T, U any](list []T, convert func(T) U) []U {
	converted := slices.Grow([]U(nil), len(list))
	for _, element := range list {
		converted = append(converted, convert(element))
	}
	return converted
}

// Filter returns the elements that keep accepts, in order.
func Filter[T any](list []T, keep func(T) bool) (kept []T) {
	for _, element := range list {
		if keep(element) {
			kept = append(kept, element)
		}
	}
	return kept
}

// Count returns how many elements pass the test.
func Count[T any](list []T, test func(T) bool) (count int) {
	for _, element := range list {
		if test(element) {
			count++
		}
	}
	return count
}

// AppendNew appends the values that the list does not have yet. Like append, it may reuse the list's array.
func AppendNew[T comparable](list []T, values ...T) []T {
	for _, value := range values {
		if !slices.Contains(list, value) {
			list = append(list, value)
		}
	}
	return list
}

// SortedKeys returns the keys that are in any of the maps, sorted and without repeats.
func SortedKeys[V any](maps ...map[string]V) (keys []string) {
	for _, m := range maps {
		keys = slices.Grow(keys, len(m))
		for key := range m {
			keys = append(keys, key)
		}
	}
	return sortedSet(keys)
}

// sortedSet is kept from being inlined, or every package that calls SortedKeys would compile a sort of its own.
//
//go:noinline
func sortedSet(keys []string) []string {
	slices.Sort(keys)
	return slices.Compact(keys)
}

// FlatMap joins the lists that convert gives for each element, in order.
func FlatMap[T, U any](list []T, convert func(T) []U) []U {
	return slices.Concat(Map(list, convert)...)
}

// Find returns the first element that passes the test, or the zero value.
func Find[T any](list []T, test func(T) bool) (found T) {
	if i := slices.IndexFunc(list, test); i >= 0 {
		return list[i]
	}
	return found
}
