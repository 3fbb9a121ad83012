//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"smsd/internal/testenv"
)

// storage is a database of the run's own.
type storage struct {
	dir    string
	url    string
	size   int            // of the tmpfs on dir; zero if there is none
	server *testenv.MySQL // nil for SQLite
	proxy  *testenv.Proxy // in front of the server
}

// openStorage makes a database in dir. If size is not zero and mounting is
// allowed, dir becomes a tmpfs of that size, so that it can fill up.
func openStorage(kind, dir string, size int) (_ *storage, err error) {
	if kind != "sqlite" && kind != "mysql" {
		return nil, fmt.Errorf("the database must be sqlite or mysql, not %q", kind)
	}
	if err := os.Mkdir(dir, 0o700); err != nil {
		return nil, err
	}
	s := &storage{dir: dir, url: "sqlite:" + filepath.Join(dir, "smsd.db")}
	if size > 0 && s.mount(0, size) == nil {
		s.size = size
	}
	if kind == "sqlite" {
		return s, nil
	}
	if s.server, err = testenv.StartMySQL(dir); err == nil {
		s.proxy = testenv.NewProxy(s.server.Addr())
		s.url, err = s.server.NewDatabase()
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *storage) close() {
	if s.server != nil {
		s.proxy.Close()
		s.server.Kill()
	}
	if s.size > 0 {
		_ = unix.Unmount(s.dir, unix.MNT_DETACH) // fails only if it is no longer mounted
	}
}

// proxiedURL reaches the database by a way that can be cut.
func (s *storage) proxiedURL() string {
	if s.server == nil {
		return s.url
	}
	return strings.Replace(s.url, s.server.Addr(), s.proxy.Addr(), 1)
}

func (s *storage) mount(flags uintptr, size int) error {
	return unix.Mount("tmpfs", s.dir, "tmpfs", flags, fmt.Sprintf("size=%d,mode=0700", size))
}

// setFull shrinks the tmpfs to what it holds, or undoes that. Without a tmpfs,
// it forbids the processes that write the database's files to write any file.
func (s *storage) setFull(full bool, writers []int) error {
	if s.size == 0 {
		return limitFiles(full, writers)
	}
	if !full {
		return s.mount(unix.MS_REMOUNT, s.size)
	}
	var disk unix.Statfs_t
	if err := unix.Statfs(s.dir, &disk); err != nil {
		return err
	}
	return s.mount(unix.MS_REMOUNT, int(disk.Blocks-disk.Bfree)*int(disk.Bsize))
}

func limitFiles(full bool, pids []int) error {
	var limit unix.Rlimit
	if err := unix.Getrlimit(unix.RLIMIT_FSIZE, &limit); err != nil {
		return err
	}
	if full {
		limit.Cur = 0
	}
	for _, pid := range pids {
		if err := unix.Prlimit(pid, unix.RLIMIT_FSIZE, &limit, nil); err != nil && !errors.Is(err, unix.ESRCH) {
			return err
		}
	}
	return nil
}

// walSize is zero where there is no such file.
func (s *storage) walSize() int64 {
	info, err := os.Stat(filepath.Join(s.dir, "smsd.db-wal"))
	if err != nil {
		return 0
	}
	return info.Size()
}
