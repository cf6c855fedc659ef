package probe

import (
	"errors"
	"fmt"
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

const namespaces = unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWNET |
	unix.CLONE_NEWIPC | unix.CLONE_NEWUTS | unix.CLONE_NEWCGROUP

func startAcross(b boundary, args []string, files []*os.File) (*os.Process, error) {
	attr := &os.ProcAttr{Files: files, Sys: &syscall.SysProcAttr{}}
	if b == container {
		attr.Sys.Cloneflags = namespaces
	}
	p, err := os.StartProcess(args[0], args, attr)
	if err != nil && b == container {
		_, err = unavailable("new namespaces are refused (%v); allow unprivileged user namespaces, "+
			"in sysctl and in any seccomp or AppArmor profile", errors.Unwrap(err))
	}
	return p, err
}

func cheapestCall() { syscall.Getppid() }

func readMemory() memory {
	var m memory
	statm, _ := os.ReadFile("/proc/self/statm") // without it, the readings are zero
	fmt.Sscan(string(statm), &m.reserved, &m.resident)
	return memory{m.resident * float64(os.Getpagesize()), m.reserved * float64(os.Getpagesize())}
}

// adviseHugePages keeps page-table walks out of the chase, where the kernel agrees.
func adviseHugePages(nodes []node) {
	memory := unsafe.Slice((*byte)(unsafe.Pointer(&nodes[0])), len(nodes)*int(unsafe.Sizeof(node{})))
	unix.Madvise(memory, unix.MADV_HUGEPAGE)
}
