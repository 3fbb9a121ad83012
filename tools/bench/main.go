// Command bench times the real smsd binary, and Kannel beside it, against one
// fake carrier on loopback, and prints a Markdown table. It runs on Linux.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"strings"
	"syscall"
)

type options struct {
	only        *regexp.Regexp
	databases   []engine
	mysqld      string
	runs        int
	scale       float64
	concurrency int
	window      int
	smsd        string
	env         []string
	alone       bool
	huge        bool
	keep        bool
	list        bool
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	o, err := parseFlags(os.Args[1:])
	if err == nil {
		err = run(ctx, o, os.Stdout, os.Stderr)
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func parseFlags(args []string) (o options, err error) {
	flags := flag.NewFlagSet("bench", flag.ExitOnError)
	only := flags.String("only", "", "run the cases whose names match this `regexp`, and those they are compared with")
	databases := flags.String("db", "sqlite,mariadb", "`list` of sqlite, mariadb and mysql")
	flags.StringVar(&o.mysqld, "mysqld", os.Getenv("SMSD_TEST_MYSQLD"), "the MySQL server `program`, or another MariaDB; or set SMSD_TEST_MYSQLD")
	flags.IntVar(&o.runs, "runs", 0, "runs of each case (default 3, and 1 for long and extra cases)")
	flags.Float64Var(&o.scale, "scale", 1, "multiply every size by this, up to 4; targets are judged only at 1")
	flags.IntVar(&o.concurrency, "concurrency", 0, "smsd's concurrency when it drains (default 512 over HTTP, 1024 over SMPP)")
	flags.IntVar(&o.window, "window", 0, "Kannel's window when it drains (default its best)")
	flags.StringVar(&o.smsd, "smsd", "", "a built smsd `binary`, instead of building one")
	flags.Func("env", "`NAME=VALUE` for the smsd processes that are timed, where {} stands for the case, database and command; may be repeated",
		func(pair string) error {
			o.env = append(o.env, pair)
			return nil
		})
	flags.BoolVar(&o.alone, "alone", false, "leave out the cases that are only there to compare with")
	flags.BoolVar(&o.huge, "huge", false, "include the import of ten million rows")
	flags.BoolVar(&o.keep, "keep", false, "keep the settings, logs and databases")
	flags.BoolVar(&o.list, "list", false, "print the names of the cases, and run nothing")
	if err := flags.Parse(args); err != nil {
		return o, err
	}
	switch {
	case flags.NArg() > 0:
		return o, fmt.Errorf("unexpected %q; choose cases with -only", flags.Arg(0))
	case !(o.scale > 0 && o.scale <= 4):
		return o, errors.New("-scale must be above 0 and at most 4")
	case o.runs < 0 || o.concurrency < 0 || o.window < 0:
		return o, errors.New("-runs, -concurrency and -window must be positive")
	}
	for name := range strings.SplitSeq(*databases, ",") {
		e := engine(name)
		if e != sqlite && e != mariadb && e != mysql {
			return o, fmt.Errorf("-db: %q is not sqlite, mariadb or mysql", name)
		}
		o.databases = append(o.databases, e)
	}
	o.only, err = regexp.Compile(*only)
	return o, err
}
