package proc

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

func childAttr() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

// adoptOrphans makes descendants that lose their parent children of the helper,
// so that even a daemon is found. If that is refused, the process group remains.
func adoptOrphans() { unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

// orphans returns the helper's own children.
func orphans() []int {
	var pids []int
	stats, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, name := range stats {
		fields := statFields(name)
		if len(fields) > parentField && fields[parentField] == strconv.Itoa(os.Getpid()) {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(name)))
			pids = append(pids, pid)
		}
	}
	return pids
}

// Positions in a process's stat file, after its parenthesised name.
const (
	stateField    = 0
	parentField   = 1
	terminalField = 4
	exitField     = 49 // for a stopped process, the signal that stopped it
)

func statFields(path string) []string {
	stat, _ := os.ReadFile(path) // the process may have ended
	return strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
}

// stoppedDescendant returns a process at or below pid that the terminal has stopped, or zero.
func stoppedDescendant(pid int) int {
	fields := statFields(fmt.Sprintf("/proc/%d/stat", pid))
	if len(fields) <= exitField || fields[terminalField] == "0" {
		return 0 // with no terminal, nothing below it has ours
	}
	sig, _ := strconv.Atoi(fields[exitField])
	if fields[stateField] == "T" && byTerminal(syscall.Signal(sig)) {
		return pid
	}
	// Only the main thread's children are followed, which keeps a look cheap however many threads there are.
	children, _ := os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/children", pid))
	for field := range strings.FieldsSeq(string(children)) {
		child, _ := strconv.Atoi(field)
		if stopped := stoppedDescendant(child); stopped != 0 {
			return stopped
		}
	}
	return 0
}

// residentLimit is the size above which the helper gives memory back.
const residentLimit = 8 << 20

// shrink lowers the floor under a child's peak memory, which starts at the
// helper's own peak. It drops the pages of the program file that start-up
// touched, and resets the peak. If any step fails, the floor is merely higher.
func shrink() {
	var size, resident int
	statm, _ := os.ReadFile("/proc/self/statm")
	fmt.Sscan(string(statm), &size, &resident)
	if resident*os.Getpagesize() > residentLimit {
		debug.FreeOSMemory()
		dropProgramPages()
	}
	const resetPeak = "5"
	os.WriteFile("/proc/self/clear_refs", []byte(resetPeak), 0)
}

// dropProgramPages unmaps the pages of files that were never written to. They return from the page cache on use.
func dropProgramPages() {
	smaps, _ := os.ReadFile("/proc/self/smaps")
	const piece = 256 << 10
	var start, end uintptr
	for line := range bytes.Lines(smaps) {
		f := bytes.Fields(line)
		switch {
		case len(f) >= 5 && !bytes.HasSuffix(f[0], []byte(":")):
			start, end = 0, 0
			if readOnlyFile := f[1][1] == '-' && string(f[4]) != "0"; readOnlyFile {
				fmt.Sscanf(string(f[0]), "%x-%x", &start, &end)
			}
		case len(f) == 3 && string(f[0]) == "Anonymous:" && string(f[1]) == "0" && end > start:
			unix.Syscall(unix.SYS_MADVISE, start, end-start, unix.MADV_DONTNEED)
			// One fault can map 2 MiB, but never crosses into a mapping with other advice.
			for at := start; at+piece < end; at += 2 * piece {
				unix.Syscall(unix.SYS_MADVISE, at, piece, unix.MADV_RANDOM)
			}
		}
	}
}
