package main

import (
	"fmt"
	"os"
	"time"

	"github.com/prometheus/procfs"
)

// cpu is processor time by who spent it. The carrier's is this process's, so
// it includes making requests. SQLite's is part of the sender's.
type cpu struct{ sender, database, carrier time.Duration }

func (c cpu) per(n int) cpu {
	count := time.Duration(n)
	return cpu{c.sender / count, c.database / count, c.carrier / count}
}

func (c cpu) String() string {
	return fmt.Sprintf("%.1f / %.1f / %.1f", c.sender.Seconds()*1e6, c.database.Seconds()*1e6, c.carrier.Seconds()*1e6)
}

func processCPU(pid int) time.Duration {
	stat := get(get(procfs.NewProc(pid)).Stat())
	return time.Duration(stat.CPUTime() * float64(time.Second))
}

func (t *trial) cpuSoFar() cpu {
	used := cpu{sender: t.commandCPU, carrier: processCPU(os.Getpid())}
	for _, pid := range t.senders {
		used.sender += processCPU(pid)
	}
	if t.backend.server != nil {
		used.database = processCPU(t.backend.server.PID())
	}
	return used
}

// meter measures one stretch of a trial.
type meter struct {
	trial  *trial
	before cpu
	began  time.Time
}

func (t *trial) startMeter() meter { return meter{t, t.cpuSoFar(), time.Now()} }

// rate is the figure for n messages handled by the time end.
func (m meter) rate(label string, n int, end time.Time) figure {
	return figure{label: label, value: float64(n) / end.Sub(m.began).Seconds(), unit: perSecond, cpu: m.used().per(n)}
}

func (m meter) used() cpu {
	now := m.trial.cpuSoFar()
	return cpu{now.sender - m.before.sender, now.database - m.before.database, now.carrier - m.before.carrier}
}

// peakMemory is the most that a process has had resident, in MB, or 0 once it has gone.
// The rusage of a child will not do: it starts from the peak of its parent.
func peakMemory(pid int) float64 {
	process, err := procfs.NewProc(pid)
	if err != nil {
		return 0
	}
	status, _ := process.NewStatus()
	return float64(status.VmHWM) / 1e6
}
