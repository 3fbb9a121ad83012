package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// usageError is a mistake on the command line that only the command itself can see.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// takes accepts exactly the named arguments. A last name in brackets may be left out.
func takes(names ...string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		for i, name := range names {
			switch {
			case i < len(args) && strings.TrimSpace(args[i]) == "":
				return usagef("%s is empty", strings.Trim(name, "[]"))
			case i >= len(args) && !strings.HasPrefix(name, "["):
				return usagef("%s is missing", name)
			}
		}
		if len(args) > len(names) {
			return usagef("unexpected argument %q%s", args[len(names)], orElse(len(names) > 0, "; put quotes around a value that has spaces", ""))
		}
		return nil
	}
}

// refuseEmptyFlags catches an unset shell variable, which would otherwise
// choose every campaign, or another text than the one that was meant.
func refuseEmptyFlags(flags *pflag.FlagSet) error {
	for _, name := range []string{"campaign", "error", "text", "text-file", "template", "rejects"} {
		if flags.Changed(name) && strings.Trim(flags.Lookup(name).Value.String(), `[] "`) == "" {
			return usagef("--%s is empty", name)
		}
	}
	return nil
}

// rivalFlags are the groups of which only one may be given.
var rivalFlags = [][]string{{"send", "dry-run", "web"}, {"drain", "once"}, {"text", "text-file", "template", "text-column"}}

func refuseRivalFlags(flags *pflag.FlagSet) error {
	for _, group := range rivalFlags {
		given := slices.DeleteFunc(slices.Clone(group), func(name string) bool { return !flags.Changed(name) })
		if len(given) > 1 {
			return usagef("--%s and --%s do not go together; give one", given[0], given[1])
		}
	}
	return nil
}

// explainFlag says a bad value once, and without the names of Go's functions.
func explainFlag(_ *cobra.Command, err error) error {
	bad, ok := errors.AsType[*pflag.InvalidValueError](err)
	if !ok {
		return err
	}
	cause := bad.Unwrap()
	if errors.Is(cause, strconv.ErrSyntax) {
		kind := "a whole number"
		switch bad.GetFlag().Value.Type() {
		case "bool":
			kind = "true or false"
		case "float64":
			kind = "a number"
		}
		cause = fmt.Errorf("%q is not %s", bad.GetValue(), kind)
	}
	return fmt.Errorf("--%s: %w", bad.GetFlag().Name, cause)
}
