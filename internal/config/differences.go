package config

import "reflect"

// Differences returns the keys whose values differ, such as "retention" or "http.tokens". It does not look inside a list or a map.
func Differences(a, b *Config) []string {
	return differences("", reflect.ValueOf(a).Elem(), reflect.ValueOf(b).Elem())
}

func differences(prefix string, a, b reflect.Value) (keys []string) {
	for _, field := range reflect.VisibleFields(a.Type()) {
		key := field.Tag.Get("yaml")
		if key == "" {
			continue
		}
		before, after := a.FieldByIndex(field.Index), b.FieldByIndex(field.Index)
		if field.Type.Kind() == reflect.Struct {
			keys = append(keys, differences(prefix+key+".", before, after)...)
		} else if !reflect.DeepEqual(before.Interface(), after.Interface()) {
			keys = append(keys, prefix+key)
		}
	}
	return keys
}
