package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"smsd/tools/internal/rig"
)

const usualRuns = 3

// benchCase is one piece of work to time.
type benchCase struct {
	name    string
	measure func(*trial)
	against string // the case in its group that its ratios refer to
	kannel  bool   // it needs no database
	once    bool   // too long to repeat, unless -runs asks
	huge    bool   // left out, unless -huge asks
}

// session is one run of the command.
type session struct {
	options
	dir      string
	progress io.Writer
	results  results
	failures []string
}

func run(ctx context.Context, o options, out, progress io.Writer) (err error) {
	groups := o.choose(catalog())
	if len(groups) == 0 {
		return fmt.Errorf("no case matches %q; -list names them", o.only)
	}
	if o.list {
		for _, c := range slices.Concat(groups...) {
			fmt.Fprintln(out, c.name)
		}
		return nil
	}

	s := &session{options: o, progress: progress}
	if s.dir, err = os.MkdirTemp("", "smsd-bench-"); err != nil {
		return err
	}
	if o.keep {
		fmt.Fprintln(progress, "Files are kept in", s.dir)
	} else {
		defer os.RemoveAll(s.dir)
	}
	if s.smsd == "" {
		if s.smsd, err = rig.Build(ctx, s.dir); err != nil {
			return err
		}
	}
	var backends []*backend
	for _, e := range o.databases {
		b, err := startBackend(e, o.mysqld, s.dir)
		if err != nil {
			return err
		}
		defer b.stop()
		backends = append(backends, b)
	}

	began := time.Now()
	for _, group := range groups {
		s.runGroup(ctx, group, backends)
	}
	s.describe(out, backends, time.Since(began))
	s.results.print(out, o.scale == 1)
	if len(s.failures) > 0 {
		err = fmt.Errorf("these runs failed, and are not in the table: %q", s.failures)
	}
	return errors.Join(err, ctx.Err())
}

// choose keeps the cases that were asked for, and those they are compared with.
func (o options) choose(groups [][]benchCase) (chosen [][]benchCase) {
	for _, group := range groups {
		wanted := map[string]bool{}
		for _, c := range group {
			if o.only.MatchString(c.name) && (o.huge || !c.huge) && (!o.alone || !c.kannel) {
				wanted[c.name] = true
				wanted[c.against] = wanted[c.against] || !o.alone
			}
		}
		if group = slices.DeleteFunc(group, func(c benchCase) bool { return !wanted[c.name] }); len(group) > 0 {
			chosen = append(chosen, group)
		}
	}
	return chosen
}

// runGroup goes round its cases, so that a noisy minute falls on both sides of a ratio.
func (s *session) runGroup(ctx context.Context, group []benchCase, backends []*backend) {
	for round := range cmp.Or(s.runs, usualRuns) {
		for _, c := range group {
			switch {
			case c.once && round > 0 && s.runs == 0:
			case c.kannel:
				s.try(ctx, c, &backend{})
			default:
				for _, b := range backends {
					s.try(ctx, c, b)
				}
			}
		}
	}
}

func (s *session) try(ctx context.Context, c benchCase, b *backend) {
	if ctx.Err() != nil {
		return
	}
	t := &trial{session: s, benchCase: c, backend: b}
	if err := t.run(ctx); err != nil {
		s.failures = append(s.failures, t.title())
		fmt.Fprintf(s.progress, "%-36s FAILED: %v\n", t.title(), err)
		return
	}
	for _, f := range t.figures {
		s.results.add(c, b.engine, f)
		fmt.Fprintf(s.progress, "%-36s %s\n", t.title(), f)
	}
}
