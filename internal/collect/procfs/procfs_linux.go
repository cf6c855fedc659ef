package procfs

import (
	"bytes"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// procfs reads small files with no allocation and few system calls, which the general libraries do not.
// What it returns is valid until its next read, and is empty if the file could not be read.
type procfs struct {
	mount  string
	buffer [16 << 10]byte
}

// A file is a descriptor that is kept open, or closed.
type file int

const closed file = -1

func (fs *procfs) dir(pid int) string { return fs.mount + "/" + strconv.Itoa(pid) }

func open(path string) file {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return closed
	}
	return file(fd)
}

func (f *file) close() {
	if *f != closed {
		unix.Close(int(*f))
		*f = closed
	}
}

func (fs *procfs) reread(f file) []byte {
	if f == closed {
		return nil
	}
	n, _ := unix.Pread(int(f), fs.buffer[:], 0)
	return fs.buffer[:max(0, n)]
}

func (fs *procfs) readFile(path string) []byte {
	f := open(path)
	defer f.close()
	return fs.reread(f)
}

// numbered returns the entries of a folder whose names are numbers.
func numbered(path string) (ids []int) {
	dir, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(0) // a process may end meanwhile
	for _, name := range names {
		if id, err := strconv.Atoi(name); err == nil {
			ids = append(ids, id)
		}
	}
	return ids
}

// field returns the word at a position of a line, or nothing.
func field(line []byte, position int) []byte {
	for word := range bytes.FieldsSeq(line) {
		if position == 0 {
			return word
		}
		position--
	}
	return nil
}

// number returns the decimal or hexadecimal number at a position of a line, or zero.
func number(line []byte, position int) uint64 {
	n, _ := strconv.ParseUint(string(field(line, position)), 0, 64)
	return n
}
