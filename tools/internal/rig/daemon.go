package rig

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"smsd/internal/testenv"
)

// Daemon is smsd running in the background. It dies with this process.
type Daemon struct {
	*testenv.Process
	LogPath string // holds its standard output and error
	cmd     *exec.Cmd
}

// Start runs a command, such as "run", in the background.
func (s *Smsd) Start(args ...string) (*Daemon, error) {
	d := &Daemon{LogPath: strings.TrimSuffix(s.ConfigPath, ".toml") + ".log", cmd: s.Command(context.Background(), args...)}
	log, err := os.OpenFile(d.LogPath, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	d.cmd.Stdout, d.cmd.Stderr = log, log
	if d.Process, err = testenv.StartProcess(d.cmd); err != nil {
		return nil, err
	}
	return d, nil
}

// Signal sends a signal, unless the process has gone.
func (d *Daemon) Signal(signal os.Signal) { _ = d.cmd.Process.Signal(signal) }

// Stop asks the process to finish what is in flight, and waits as Wait does.
func (d *Daemon) Stop(ctx context.Context) error {
	d.Signal(syscall.SIGTERM)
	return d.Wait(ctx)
}

// Wait returns an error unless the process exits with status 0. It kills the process if ctx ends first.
func (d *Daemon) Wait(ctx context.Context) error {
	defer context.AfterFunc(ctx, d.Kill)()
	if state := d.State(); !state.Success() {
		return fmt.Errorf("smsd ended with %v:\n%s", state, d.LogTail())
	}
	return nil
}

// State waits for the process, and returns its status and what it used.
func (d *Daemon) State() *os.ProcessState {
	<-d.Exited()
	return d.cmd.ProcessState
}

// LogTail returns the end of the log, to explain a failure.
func (d *Daemon) LogTail() string {
	const length = 2000
	log, _ := os.ReadFile(d.LogPath) // an unreadable log explains nothing
	return string(log[max(0, len(log)-length):])
}
