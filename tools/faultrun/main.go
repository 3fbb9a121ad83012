//go:build linux

// Command faultrun puts real smsd processes through a seeded series of faults,
// and then checks smsd's promises against the fake carrier's own record.
// With -rates it measures how well several daemons keep to one rate instead.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/go-sql-driver/mysql"

	"smsd/tools/internal/rig"
)

func main() {
	log.SetFlags(log.Ltime)
	_ = mysql.SetLogger(&mysql.NopLogger{}) // it would report every connection that a fault cuts
	var p plan
	flag.Uint64Var(&p.seed, "seed", 1, "decides the faults' order, victims and lengths")
	flag.StringVar(&p.database, "database", "sqlite", "sqlite or mysql; SMSD_TEST_MYSQLD names a server other than mariadbd")
	flag.IntVar(&p.messages, "messages", 50_000, "messages to send")
	flag.IntVar(&p.faults, "faults", 30, "faults to cause")
	flag.IntVar(&p.daemons, "daemons", 3, "daemons on the database; the first is never killed, so that a leak shows")
	flag.IntVar(&p.rate, "rate", 2000, "the provider's rate, in messages a second")
	flag.BoolVar(&p.resend, "resend", false, `set on_unknown = "resend", under which the check must fail`)
	flag.Func("only", "cause only the fault of this `name`, as the report gives it; may be repeated", func(name string) error {
		p.only = append(p.only, name)
		return nil
	})
	rates := flag.Bool("rates", false, "measure the shared rate instead, at the rates given as arguments or from 1/2s to 5000/s")
	built := flag.String("smsd", "", "the `binary` to run; by default it is built")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := inScratch(ctx, *built, func(binary, dir string) error {
		if *rates {
			return measureRates(ctx, os.Stdout, binary, dir, p.database, flag.Args())
		}
		result, err := p.run(ctx, binary, dir, log.Printf)
		if err != nil {
			return err
		}
		fmt.Print(result)
		if len(result.broken) > 0 {
			return errors.New("promises were broken:\n" + strings.Join(result.broken.lines(), "\n"))
		}
		return nil
	})
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

// inScratch runs work in a new folder, which is kept if it fails.
func inScratch(ctx context.Context, binary string, work func(binary, dir string) error) error {
	dir, err := os.MkdirTemp("", "faultrun-")
	if err != nil {
		return err
	}
	if binary == "" {
		binary, err = rig.Build(ctx, dir)
	}
	if err == nil {
		err = work(binary, dir)
	}
	if err != nil {
		return fmt.Errorf("%w\nThe logs are in %s", err, dir)
	}
	return os.RemoveAll(dir)
}
