package main

import (
	"runtime"
	"strings"
	"testing"

	"smsd/internal/simulator"
	"smsd/internal/testenv"
	"smsd/tools/internal/rig"
)

func TestSmoke(t *testing.T) {
	if testing.Short() || runtime.GOOS != "linux" {
		t.Skip("builds smsd and runs it beside Kannel, on Linux")
	}
	testenv.Program(t, "bearerbox")
	o, err := parseFlags([]string{"-db=sqlite", "-runs=1", "-scale=0.001", "-only=^(drain/(http|smpp)|intake/api|scale/history)$"})
	if err != nil {
		t.Fatal(err)
	}
	var table strings.Builder
	if err := run(t.Context(), o, &table, t.Output()); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"× kannel/http | ≥ 2.00× |", "× kannel/http | ≥ 1.50× |", "× kannel/smpp |", "× scale/small |"} {
		if !strings.Contains(table.String(), want) {
			t.Errorf("no %q in:\n%s", want, &table)
		}
	}
}

func TestVerifyPassesOnlyExactlyOnce(t *testing.T) {
	to := func(phone, text int) simulator.Arrival {
		return simulator.Arrival{Message: simulator.Message{To: rig.Phone(phone), Text: rig.Text(text)}}
	}
	for name, arrivals := range map[string][]simulator.Arrival{
		"once":     {to(1, 1), to(0, 0)},
		"lost":     {to(0, 0)},
		"repeated": {to(0, 0), to(1, 1), to(1, 1)},
		"swapped":  {to(0, 1), to(1, 0)},
		"stranger": {to(0, 0), to(1, 1), to(2, 2)},
	} {
		if err := (list{0, 2, rig.Text}).verify(arrivals, 2); (err == nil) != (name == "once") {
			t.Errorf("%s: %v", name, err)
		}
	}
}
