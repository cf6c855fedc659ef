package probe

import (
	"encoding/binary"
	"fmt"
	"runtime"
	"syscall"
	"time"
	"unsafe"

	"github.com/sweetspot/sweetspot/internal/study"
)

// Requests and constants of the KVM interface.
const (
	kvmCreateVM     = 0xae01
	kvmCreateVCPU   = 0xae41
	kvmSetMemory    = 0x4020ae46
	kvmSetTSS       = 0xae47
	kvmRun          = 0xae80
	kvmExitIO       = 2
	exitReasonAt    = 8 // in struct kvm_run
	pageSize        = 4096
	resetPage       = 0xfffff000 // an x86 starts 16 bytes from the end of this page
	resetAt         = 0xff0
	taskStatePages  = 0xfffbd000 // which older Intel CPUs need for real mode
	guestOutAndJump = "\xe6\x10\xeb\xfc"
)

// A guest is a virtual machine of one page, which writes to a port for ever.
// Each write leaves the guest and the kernel, and returns to this program.
type guest struct {
	fds      []int
	mappings [][]byte
	vcpu     int
	state    []byte
	err      error // the first step that failed
}

func (g *guest) ioctl(fd int, request, arg uintptr) int {
	for g.err == nil {
		result, _, errno := syscall.Syscall(syscall.SYS_IOCTL, uintptr(fd), request, arg)
		if errno == 0 {
			return int(result)
		} else if errno != syscall.EINTR {
			g.err = errno
		}
	}
	return -1
}

func (g *guest) keep(fd int) int {
	if fd >= 0 {
		g.fds = append(g.fds, fd)
	}
	return fd
}

func (g *guest) mapPage(fd, flags int) []byte {
	if g.err != nil {
		return make([]byte, pageSize)
	}
	page, err := syscall.Mmap(fd, 0, pageSize, syscall.PROT_READ|syscall.PROT_WRITE, flags)
	g.err = err
	if err != nil {
		return make([]byte, pageSize)
	}
	g.mappings = append(g.mappings, page)
	return page
}

// boot makes a guest and runs it to its first exit.
func boot() (*guest, error) {
	kvm, err := syscall.Open("/dev/kvm", syscall.O_RDWR|syscall.O_CLOEXEC, 0)
	if err != nil {
		_, err = unavailable("/dev/kvm cannot be opened (%v); "+
			"enable virtualization, and give this user access, as through the kvm group", err)
		return nil, err
	}
	g := &guest{fds: []int{kvm}}
	vm := g.keep(g.ioctl(kvm, kvmCreateVM, 0))
	g.ioctl(vm, kvmSetTSS, taskStatePages)
	page := g.mapPage(-1, syscall.MAP_SHARED|syscall.MAP_ANONYMOUS)
	copy(page[resetAt:], guestOutAndJump)
	// A kvm_userspace_memory_region, in the unused start of the page, where no collector moves it.
	address := uintptr(unsafe.Pointer(&page[0]))
	for i, field := range []uint64{0, resetPage, pageSize, uint64(address)} {
		binary.LittleEndian.PutUint64(page[8*i:], field)
	}
	g.ioctl(vm, kvmSetMemory, address)
	g.vcpu = g.keep(g.ioctl(vm, kvmCreateVCPU, 0))
	g.state = g.mapPage(g.vcpu, syscall.MAP_SHARED)
	if err := g.run(); err != nil {
		g.close()
		_, err = unavailable("KVM would not run the guest (%v); "+
			"inside another virtual machine, enable nested virtualization", err)
		return nil, err
	}
	return g, nil
}

func (g *guest) run() error {
	g.ioctl(g.vcpu, kvmRun, 0)
	if reason := binary.LittleEndian.Uint32(g.state[exitReasonAt:]); g.err == nil && reason != kvmExitIO {
		return fmt.Errorf("it stopped for reason %d", reason)
	}
	return g.err
}

func (g *guest) close() {
	for _, page := range g.mappings {
		syscall.Munmap(page)
	}
	for _, fd := range g.fds {
		syscall.Close(fd)
	}
}

func vmSwitch(r Request) (study.Sample, error) {
	runtime.LockOSThread() // moving a virtual CPU to another thread is slow
	defer runtime.UnlockOSThread()
	g, err := boot()
	if err != nil {
		return study.Sample{}, err
	}
	defer g.close()
	const batch = 100
	return repeat(r.Duration, batch, func() (err error) {
		for i := 0; i < batch && err == nil; i++ {
			err = g.run()
		}
		return err
	})
}

func startVM(Request) (study.Sample, error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	return medianOf(func() (time.Duration, error) {
		start := time.Now()
		g, err := boot()
		took := time.Since(start)
		if err == nil {
			g.close()
		}
		return took, err
	})
}
