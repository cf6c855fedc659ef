//go:build unix

package filelock

import (
	"os"

	"golang.org/x/sys/unix"
)

func taken(file *os.File) bool {
	return unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB) == unix.EWOULDBLOCK
}
