package procfs

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// A fakeProc is a folder in the form of /proc. Its ids are beyond any that a kernel gives out.
type fakeProc struct {
	t   *testing.T
	dir string
}

const fakeRoot, fakeCommand, fakeChild = 9_000_000, 9_000_001, 9_000_002

// newFakeProc returns one whose root has started a command.
func newFakeProc(t *testing.T) fakeProc {
	p := fakeProc{t, t.TempDir()}
	p.thread(fakeRoot, "children", fmt.Sprint(fakeCommand))
	p.thread(fakeCommand, "comm", "job\n")
	p.thread(fakeCommand, "schedstat", "1000000 0 1\n")
	return p
}

func (p fakeProc) write(pid int, name, text string) {
	path := filepath.Join(p.dir, fmt.Sprint(pid), name)
	os.MkdirAll(filepath.Dir(path), 0o777)
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		p.t.Fatal(err)
	}
}

// thread writes a file of a process's first thread.
func (p fakeProc) thread(pid int, name, text string) {
	p.write(pid, fmt.Sprintf("task/%d/%s", pid, name), text)
}

func (p fakeProc) snapshot() *watcher {
	w := newWatcher(p.dir, fakeRoot)
	p.t.Cleanup(w.close)
	w.snapshot(time.Millisecond)
	return w
}

func TestASystemCallTellsWhatAThreadWaitsFor(t *testing.T) {
	for line, want := range map[string]State{
		"running": Runnable,
		fmt.Sprint(unix.SYS_FUTEX, " 0x1000 0x80 0x2 0x0"):     OnMutex,
		fmt.Sprint(unix.SYS_FUTEX, " 0x1000 0x189 0x0 0x0"):    OnFutex,
		fmt.Sprint(unix.SYS_FUTEX, " 0x1000 0x89 0x0 0x7ffe"):  OnTimedFutex,
		fmt.Sprint(unix.SYS_FUTEX, " 0x1000 0x109 0x4d2 0x0"):  OnJoin,
		fmt.Sprint(unix.SYS_FUTEX, " 0x1000 0x109 0x2 0x0"):    OnJoin,  // in glibc 2.43
		fmt.Sprint(unix.SYS_FUTEX, " 0x1000 0x189 0x2 0x0"):    OnFutex, // a condition's second signal
		fmt.Sprint(unix.SYS_FUTEX, " 0x1000 0x89 0x2 0x0"):     OnMutex, // in Rust
		fmt.Sprint(unix.SYS_CLOCK_NANOSLEEP, " 0x0 0x0 0x7ff"): OnSleep,
		fmt.Sprint(unix.SYS_PSELECT6, " 0x0 0x0 0x0"):          OnSleep,
		fmt.Sprint(unix.SYS_FDATASYNC, " 0x5"):                 OnSync,
		fmt.Sprint(unix.SYS_FLOCK, " 0x5 0x2"):                 OnFileLock,
		fmt.Sprint(unix.SYS_READ, " 0x0"):                      OnPipe,
		fmt.Sprint(unix.SYS_READ, " 0x1"):                      OnSocket,
		fmt.Sprint(unix.SYS_READ, " 0x2"):                      OnDiskRead,
		fmt.Sprint(unix.SYS_WRITE, " 0x2"):                     OnDiskWrite,
	} {
		p := newFakeProc(t)
		p.thread(fakeCommand, "syscall", line+"\n")
		p.write(fakeCommand, "fd/data", "")
		descriptors := filepath.Join(p.dir, fmt.Sprint(fakeCommand), "fd")
		for fd, target := range []string{"pipe:[1]", "socket:[2]", filepath.Join(descriptors, "data")} {
			os.Symlink(target, filepath.Join(descriptors, fmt.Sprint(fd)))
		}
		if w := p.snapshot(); w.Snapshots[0].Changes[0].State != want || w.Opaque != 0 {
			t.Errorf("%s: got %+v, want state %d", line, w.Snapshots[0], want)
		}
	}
}

func TestWithoutSystemCallsItSeesLessAndSaysSo(t *testing.T) {
	for _, c := range []struct {
		letter, function string
		want             State
	}{{"R", "0", Runnable}, {"S", "anon_pipe_read", OnPipe}, {"S", "0", OnOther}} {
		p := newFakeProc(t)
		p.thread(fakeCommand, "stat", "1 (a) name) "+c.letter+" 0 0 0 0 0 0 0 0 0 0 7 3\n")
		p.thread(fakeCommand, "wchan", c.function)
		if w := p.snapshot(); w.Snapshots[0].Changes[0].State != c.want || w.Opaque != 1 {
			t.Errorf("%+v: got %+v, with %d opaque", c, w.Snapshots[0], w.Opaque)
		}
	}
}

func TestAHiddenProcessIsCounted(t *testing.T) {
	p := newFakeProc(t)
	p.thread(fakeCommand, "syscall", "running\n")
	p.thread(fakeCommand, "children", fmt.Sprint(os.Getpid(), fakeChild)) // the first exists, and the second has ended
	if w := p.snapshot(); w.Unwatched != 1 || len(w.Threads) != 1 {
		t.Errorf("got %d unwatched, and %+v", w.Unwatched, w.Threads)
	}
}

func TestMemoryCountsSharedPagesOnce(t *testing.T) {
	const each = 200 << 20
	for share, want := range map[int]int64{each: 2 * each, each / 2: each} {
		p := newFakeProc(t)
		p.thread(fakeCommand, "children", fmt.Sprint(fakeChild))
		for pid, filePages := range map[int]int{fakeCommand: 10, fakeChild: 0} {
			p.thread(pid, "schedstat", "1000000 0 1\n")
			p.thread(pid, "syscall", "running\n")
			p.write(pid, "statm", fmt.Sprint(0, each/os.Getpagesize(), filePages))
			p.write(pid, "smaps_rollup", fmt.Sprintf("Rss: %d kB\nPss: %d kB\n", each>>10, share>>10))
		}
		w := p.snapshot()
		if w.memory.update(w, time.Millisecond); w.PeakMemory != want {
			t.Errorf("got %d MiB, want %d", w.PeakMemory>>20, want>>20)
		}
	}
}

func TestARealTreeIsFollowed(t *testing.T) {
	r, _ := watch(t, "sleep 0.5 | cat")
	seen := map[string][]State{}
	for _, snapshot := range r.Snapshots {
		for _, c := range snapshot.Changes {
			command := r.Processes[r.Threads[c.Thread].Process].Command
			seen[command] = append(seen[command], c.State)
		}
	}
	if r.Opaque > 0 {
		t.Skip("this kernel does not show system calls")
	}
	if !slices.Contains(seen["sleep 0.5"], OnSleep) || !slices.Contains(seen["cat"], OnPipe) {
		t.Errorf("got %v", seen)
	}
}

func TestOnlyAMutexIsTakenForOneInEachCLibrary(t *testing.T) {
	for _, compile := range []string{"gcc", "gcc -static", "musl-gcc", "musl-gcc -static"} {
		t.Run(compile, func(t *testing.T) {
			program := filepath.Join(t.TempDir(), "waiters")
			if exec.Command("sh", "-c", compile+" -pthread testdata/waiters.c -o '"+program+"'").Run() != nil {
				t.Skip("it cannot be built here")
			}
			for argument, want := range map[string]bool{"": false, "lock": true} {
				r, _ := watch(t, "'"+program+"' "+argument)
				if r.Opaque > 0 {
					t.Skip("this kernel does not show system calls")
				}
				onMutex := map[int32]bool{}
				for _, snapshot := range r.Snapshots {
					for _, c := range snapshot.Changes {
						onMutex[c.Thread] = onMutex[c.Thread] || c.State == OnMutex
					}
				}
				if got := slices.Contains(slices.Collect(maps.Values(onMutex)), true); got != want {
					t.Errorf("with %q: these threads waited for a mutex: %v", argument, onMutex)
				}
			}
		})
	}
}
