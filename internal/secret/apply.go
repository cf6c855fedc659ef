package secret

import (
	"reflect"
	"sync"
)

// Apply returns v with every string in it masked, so that a field which is added later cannot be forgotten.
// A field with the tag secret:"output" is masked as Output does, and any other as Text does.
//
// It leaves out unexported fields, maps, and named string types, which are enumerations.
// It writes to nothing that v refers to, and copies only what it changes. v must have no cycle.
func Apply[T any](m *Masker, v T) T {
	if masked, changed := m.apply(reflect.ValueOf(&v).Elem(), m.Text); changed {
		return masked.Interface().(T)
	}
	return v
}

var stringType = reflect.TypeFor[string]()

func (m *Masker) apply(v reflect.Value, mask func(string) string) (masked reflect.Value, changed bool) {
	switch v.Kind() {
	case reflect.String:
		if text := v.String(); v.Type() == stringType && text != "" {
			if masked := mask(text); masked != text {
				return reflect.ValueOf(masked), true
			}
		}
	case reflect.Interface:
		return m.apply(v.Elem(), mask)
	case reflect.Pointer:
		if element, changed := m.apply(v.Elem(), mask); changed {
			masked = reflect.New(element.Type())
			masked.Elem().Set(element)
		}
	case reflect.Slice, reflect.Array:
		masked = m.applyToElements(v, mask)
	case reflect.Struct:
		masked = m.applyToFields(v, mask)
	}
	return masked, masked.IsValid()
}

// applyToElements returns the zero Value if nothing changes, as does applyToFields.
func (m *Masker) applyToElements(v reflect.Value, mask func(string) string) (masked reflect.Value) {
	if !mayHoldText(v.Type().Elem()) { // samples come by the million
		return masked
	}
	for i := range v.Len() {
		if element, changed := m.apply(v.Index(i), mask); changed {
			if !masked.IsValid() {
				masked = shallowCopy(v)
			}
			masked.Index(i).Set(element)
		}
	}
	return masked
}

func (m *Masker) applyToFields(v reflect.Value, mask func(string) string) (masked reflect.Value) {
	for _, f := range textFields(v.Type()) {
		maskField := mask
		if f.isOutput {
			maskField = m.Output
		}
		if field, changed := m.apply(v.Field(f.index), maskField); changed {
			if !masked.IsValid() {
				masked = shallowCopy(v)
			}
			masked.Field(f.index).Set(field)
		}
	}
	return masked
}

func shallowCopy(v reflect.Value) reflect.Value {
	if v.Kind() == reflect.Slice {
		return reflect.AppendSlice(reflect.Zero(v.Type()), v)
	}
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	return copied
}

func mayHoldText(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array:
		return mayHoldText(t.Elem())
	case reflect.Struct, reflect.Interface:
		return true
	}
	return t == stringType
}

type textField struct {
	index    int
	isOutput bool
}

// fieldsByType saves asking reflect again for each of a large report's points.
var fieldsByType sync.Map

func textFields(t reflect.Type) (fields []textField) {
	if saved, ok := fieldsByType.Load(t); ok {
		return saved.([]textField)
	}
	for f := range t.Fields() {
		if f.IsExported() && mayHoldText(f.Type) {
			fields = append(fields, textField{f.Index[0], f.Tag.Get("secret") == "output"})
		}
	}
	fieldsByType.Store(t, fields)
	return fields
}
