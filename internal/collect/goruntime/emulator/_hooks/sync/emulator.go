package sync

import (
	multicore "internal/goos"
	"runtime"
	"unsafe"
)

// A writer of an RWMutex holds its inner Mutex, which has the same address, so taking it needs no hook.

func (m *Mutex) Lock() {
	runtime.EmulatorLock()
	m.realLock()
	runtime.EmulatorLocked(uintptr(unsafe.Pointer(m)), multicore.Exclusive)
}

func (m *Mutex) TryLock() bool {
	runtime.EmulatorStep()
	locked := m.realTryLock()
	if locked {
		runtime.EmulatorLocked(uintptr(unsafe.Pointer(m)), multicore.Exclusive)
	}
	return locked
}

func (m *Mutex) Unlock() {
	runtime.EmulatorUnlock(uintptr(unsafe.Pointer(m)), multicore.Exclusive)
	m.realUnlock()
	runtime.EmulatorUnlocked()
}

func (rw *RWMutex) Unlock() {
	runtime.EmulatorUnlock(uintptr(unsafe.Pointer(rw)), multicore.Exclusive)
	rw.realUnlock()
	runtime.EmulatorUnlocked()
}

func (rw *RWMutex) RLock() {
	runtime.EmulatorLock()
	rw.realRLock()
	runtime.EmulatorLocked(uintptr(unsafe.Pointer(rw)), multicore.Shared)
}

func (rw *RWMutex) RUnlock() {
	runtime.EmulatorUnlock(uintptr(unsafe.Pointer(rw)), multicore.Shared)
	rw.realRUnlock()
	runtime.EmulatorUnlocked()
}
