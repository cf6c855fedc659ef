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

// A shrinker keeps the helper small, since a child's peak memory starts at the helper's own.
type shrinker struct {
	needed  int  // resident bytes that a run is known to bring back
	shrunk  bool // before the latest run
	program []mapping
}

// shrink resets the helper's peak. If the helper has grown, it first gives back its garbage and the
// pages of the program file, which takes some milliseconds. If any step fails, the floor is merely higher.
func (s *shrinker) shrink() {
	const slack = 256 << 10 // bytes: the garbage of several runs
	var size, resident int
	statm, _ := os.ReadFile("/proc/self/statm")
	fmt.Sscan(string(statm), &size, &resident)
	resident *= os.Getpagesize()
	if s.shrunk {
		s.needed = min(resident, mostNeeded)
	}
	s.shrunk = resident > s.needed+slack
	if s.shrunk {
		debug.FreeOSMemory()
		s.dropProgramPages()
	}
	const resetPeak = "5"
	os.WriteFile("/proc/self/clear_refs", []byte(resetPeak), 0)
}

// mostNeeded keeps the garbage of a run that printed much from being taken for a need.
const mostNeeded = 10 << 20

// A mapping is a range of addresses.
type mapping struct{ start, end uintptr }

// dropProgramPages unmaps the pages of files that were never written to. They return from the page cache on use.
func (s *shrinker) dropProgramPages() {
	if s.program == nil {
		s.program = cleanMappings()
		// One fault can map 2 MiB, but never crosses into a mapping with other advice.
		const piece = 64 << 10
		for _, m := range s.program {
			for at := m.start; at+piece < m.end; at += 2 * piece {
				unix.Syscall(unix.SYS_MADVISE, at, piece, unix.MADV_RANDOM)
			}
		}
	}
	for _, m := range s.program {
		unix.Syscall(unix.SYS_MADVISE, m.start, m.end-m.start, unix.MADV_DONTNEED)
	}
}

// cleanMappings returns those of files that are read-only, and have no page of their own.
func cleanMappings() (clean []mapping) {
	smaps, _ := os.ReadFile("/proc/self/smaps")
	var m mapping
	for line := range bytes.Lines(smaps) {
		f := bytes.Fields(line)
		switch {
		case len(f) >= 5 && !bytes.HasSuffix(f[0], []byte(":")):
			m = mapping{}
			if readOnlyFile := f[1][1] == '-' && string(f[4]) != "0"; readOnlyFile {
				fmt.Sscanf(string(f[0]), "%x-%x", &m.start, &m.end)
			}
		case len(f) == 3 && string(f[0]) == "Anonymous:" && string(f[1]) == "0" && m.end > m.start:
			clean = append(clean, m)
		}
	}
	return clean
}
