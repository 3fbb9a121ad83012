package outbox

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
)

// listLimit stays under the size at which MariaDB turns a list into a subquery.
const listLimit = 900

// list is the argument of "IN (?)". A long list is taken in chunks, and an empty
// one matches nothing. Two in a statement must be as long, and are chunked in step.
type list interface {
	len() int
	slice(from, to int) list
	values() []any
	json() string
}

type listOf[T ~int64 | ~string] []T

func in[T ~int64 | ~string](keys []T) list { return listOf[T](keys) }

func (l listOf[T]) len() int                { return len(l) }
func (l listOf[T]) slice(from, to int) list { return l[from:to] }

func (l listOf[T]) values() []any {
	values := make([]any, len(l))
	for i, key := range l {
		values[i] = key
	}
	return values
}

func (l listOf[T]) json() string { return encode([]T(l)) }

// listLength is the length of the lists among args, if there are any.
func listLength(args []any) (n int, found bool) {
	for _, arg := range args {
		if keys, ok := arg.(list); ok {
			return keys.len(), true
		}
	}
	return 0, false
}

func sliceLists(args []any, from, to int) []any {
	return mapSlice(args, func(arg any) any {
		if keys, ok := arg.(list); ok {
			return keys.slice(from, to)
		}
		return arg
	})
}

// encode writes one of this package's own types, which cannot fail to marshal.
func encode[T any](value T) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic("outbox: " + strconv.Quote(err.Error()))
	}
	return string(text)
}

func distinct[T any, K cmp.Ordered](items []T, key func(T) K) []K {
	keys := mapSlice(items, key)
	slices.Sort(keys)
	return slices.Compact(keys)
}

func mapSlice[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
