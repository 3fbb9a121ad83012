package config

import (
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2/unstable"

	"smsd/internal/sms"
)

var kindNames = map[unstable.Kind]string{
	unstable.Bool:    "true or false, without quotes",
	unstable.Integer: "a whole number, without quotes",
	unstable.Float:   "a number, without quotes",
	unstable.Array:   "a list in [square brackets]",
	unstable.Table:   `a table, such as { key = "value" }`,
}

// textForm says how a value that is written as a string looks.
func textForm(value any) string {
	switch value.(type) {
	case time.Duration:
		return `a span with its unit, in quotes, such as "30s"`
	case sms.Rate:
		return `a rate with its unit, in quotes, such as "10/s" or "3/day"`
	default:
		return `text in "double quotes"`
	}
}

func (t *table) expect(n *node, key string, kind unstable.Kind) bool {
	ok := n.kind == kind || kind == unstable.Float && n.kind == unstable.Integer
	if !ok {
		t.failAt(n, "%s must be %s", key, kindNames[kind])
	}
	return ok
}

// fill reads a key for each field of a struct that has a toml tag.
func (t *table) fill(target reflect.Value) {
	for field, value := range target.Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("toml"), ",")
		if key == "" && field.Anonymous && value.Kind() == reflect.Struct {
			t.fill(value)
		} else if key != "" && key != "-" {
			t.get(key, value.Addr().Interface())
		}
	}
}

// decode stores n in target, and reports whether it could.
func (t *table) decode(n *node, key string, target reflect.Value) bool {
	if span, ok := target.Addr().Interface().(*time.Duration); ok {
		value, ok := parseNode(t, n, key, positiveSpan)
		if ok {
			*span = value
		}
		return ok
	}
	switch target.Kind() {
	case reflect.Pointer:
		target.Set(reflect.New(target.Type().Elem()))
		return t.decode(n, key, target.Elem())
	case reflect.Slice:
		return t.expect(n, key, unstable.Array) && t.decodeSlice(n, key, target)
	case reflect.Map:
		return t.expect(n, key, unstable.Table) && t.decodeMap(n, key, target)
	case reflect.Struct:
		ok := t.expect(n, key, unstable.Table)
		if ok {
			t.open(n, key, t.neededBy).fill(target)
		}
		return ok
	default:
		return t.decodeScalar(n, key, target)
	}
}

func (t *table) decodeSlice(n *node, key string, target reflect.Value) bool {
	target.Set(reflect.MakeSlice(target.Type(), len(n.items), len(n.items)))
	ok := true
	for i, item := range n.items {
		ok = t.decode(item, "each of "+key, target.Index(i)) && ok
	}
	return ok
}

func (t *table) decodeMap(n *node, key string, target reflect.Value) bool {
	target.Set(reflect.MakeMap(target.Type()))
	ok := true
	for _, name := range n.keys() {
		value := reflect.New(target.Type().Elem()).Elem()
		ok = t.decode(n.fields[name], strconv.Quote(name)+" in "+key, value) && ok
		target.SetMapIndex(reflect.ValueOf(name).Convert(target.Type().Key()), value)
	}
	return ok
}

func (t *table) decodeScalar(n *node, key string, target reflect.Value) bool {
	switch {
	case target.Kind() == reflect.String:
		text, ok := parseNode(t, n, key, anyText)
		if ok {
			target.SetString(text)
		}
		return ok
	case target.Kind() == reflect.Bool:
		target.SetBool(n.text == "true")
		return t.expect(n, key, unstable.Bool)
	case target.CanFloat():
		number, _ := strconv.ParseFloat(strings.ReplaceAll(n.text, "_", ""), 64) // callers check the range
		target.SetFloat(number)
		return t.expect(n, key, unstable.Float)
	case !t.expect(n, key, unstable.Integer):
		return false
	}
	number, _ := strconv.ParseInt(n.text, 0, 64) // the TOML decoder has checked it
	switch {
	case target.CanInt() && !target.OverflowInt(number):
		target.SetInt(number)
	case target.CanUint() && number >= 0 && !target.OverflowUint(uint64(number)):
		target.SetUint(uint64(number))
	default:
		t.failAt(n, "%s is out of range", key)
		return false
	}
	return true
}
