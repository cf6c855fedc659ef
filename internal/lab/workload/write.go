package workload

import (
	"bufio"
	"io"
	"os"
)

// Record is a small write, such as a line of a log.
const Record = "2001-02-03 04:05:06 request ok.\n"

// write writes Size records to a file in the folder Path, through Buffer bytes if that is not zero.
func write(p Params) (Trial, error) {
	file, err := os.CreateTemp(p.Path, "records")
	if err != nil {
		return Trial{}, err
	}
	var w io.Writer = file
	flush := func() error { return nil }
	if p.Buffer > 0 {
		buffered := bufio.NewWriterSize(file, p.Buffer)
		w, flush = buffered, buffered.Flush
	}
	record := []byte(Record)
	run := func() (int, error) {
		if _, err := file.Seek(0, io.SeekStart); err != nil {
			return 0, err
		}
		for range p.Size {
			if _, err := w.Write(record); err != nil {
				return 0, err
			}
		}
		if err := flush(); err != nil {
			return 0, err
		}
		end, err := file.Seek(0, io.SeekCurrent)
		if err != nil {
			return 0, err
		}
		return p.Size, expect(end, int64(p.Size*len(record)))
	}
	// Every run overwrites pages that exist, however many runs there are.
	_, err = file.Write(make([]byte, p.Size*len(record)))
	return Trial{Run: run, Close: func() {
		file.Close()
		os.Remove(file.Name())
	}}, err
}
