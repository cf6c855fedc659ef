package filelock

import (
	"os"

	"golang.org/x/sys/windows"
)

func taken(file *os.File) bool {
	// Windows keeps readers out of a locked range, so this is one byte far beyond any file's end.
	at := windows.Overlapped{OffsetHigh: 1 << 30}
	const flags = windows.LOCKFILE_EXCLUSIVE_LOCK | windows.LOCKFILE_FAIL_IMMEDIATELY
	return windows.LockFileEx(windows.Handle(file.Fd()), flags, 0, 1, 0, &at) == windows.ERROR_LOCK_VIOLATION
}
