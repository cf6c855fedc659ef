// Plainpool is the peer that most Go programmers would write: a walk that feeds
// a pool of workers, each of which copies a file into crypto/sha256.
package main

import (
	"bufio"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"sync"
)

func main() {
	paths := make(chan string, 1024)
	out := bufio.NewWriter(os.Stdout)
	var mu sync.Mutex
	var wg sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		wg.Go(func() {
			buffer, digest := make([]byte, 128<<10), sha256.New()
			for path := range paths {
				file, err := os.Open(path)
				check(err)
				digest.Reset()
				_, err = io.CopyBuffer(digest, struct{ io.Reader }{file}, buffer)
				check(errors.Join(err, file.Close()))
				mu.Lock()
				fmt.Fprintf(out, "%x  %s\n", digest.Sum(nil), path)
				mu.Unlock()
			}
		})
	}
	check(filepath.WalkDir(os.Args[1], func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			paths <- path
		}
		return err
	}))
	close(paths)
	wg.Wait()
	check(out.Flush())
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
