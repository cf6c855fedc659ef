// Package cli is the command line of hasher. Digests go to stdout, and all
// else to stderr. It links none of the reporting stack, so that it starts fast.
package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/sweetspot/sweetspot/internal/english"
	"github.com/sweetspot/sweetspot/internal/hash/manifest"
	"github.com/sweetspot/sweetspot/internal/hash/tree"
	"github.com/sweetspot/sweetspot/internal/interrupt"
	"github.com/sweetspot/sweetspot/internal/quantity"
	"github.com/sweetspot/sweetspot/internal/version"
)

// A program is one run of hasher.
type program struct {
	*config
	stdout, stderr io.Writer
	out            *bufio.Writer
	start          time.Time
	drawn          bool // a progress line is on the screen
}

// Run runs hasher and returns its exit status, which is that of sha256sum: 0 if all is well, and otherwise 1.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	c, err := parse(args)
	if errors.Is(err, flag.ErrHelp) {
		fmt.Fprint(stdout, help)
		return 0
	} else if err != nil {
		printable := strings.Map(func(r rune) rune { return max(r, ' ') }, err.Error())
		fmt.Fprintf(stderr, "hasher: %s\nTry 'hasher -help' for more information.\n", printable)
		return 1
	}
	p := &program{config: c, stdout: stdout, stderr: stderr, out: bufio.NewWriterSize(stdout, 64<<10), start: time.Now()}
	c.tree.Stdin, c.tree.Tick = stdin, p.tick
	ok := true
	switch {
	case c.version:
		fmt.Fprintf(p.out, "hasher %s %s/%s %s, kernel %s (%s)\n",
			version.String(), runtime.GOOS, runtime.GOARCH, runtime.Version(),
			c.tree.Kernel.Name, english.Plural(c.tree.Kernel.Lanes, "lane"))
	case c.completion != "":
		var script string
		script, err = completionScript(c.completion)
		p.out.WriteString(script)
	case c.check:
		ok, err = p.verify(ctx)
	default:
		ok, err = p.hash(ctx)
	}
	p.erase()
	if flushErr := p.out.Flush(); flushErr != nil {
		err = flushErr
	}
	switch {
	case errors.Is(err, syscall.EPIPE):
		return 128 + int(syscall.SIGPIPE)
	case errors.Is(err, context.Canceled):
		return 128 + int(syscall.SIGINT)
	case err != nil:
		if _, isWrite := errors.AsType[*fs.PathError](err); isWrite {
			err = errors.New("write error: " + manifest.Problem(cmp.Or(c.output, "stdout"), err))
		}
		fmt.Fprintln(stderr, "hasher:", err)
		return 1
	case !ok:
		return 1
	}
	return 0
}

func (p *program) complain(message string) {
	p.erase()
	p.out.Flush() // to keep the order; an error stays with the writer
	fmt.Fprintln(p.stderr, "hasher:", message)
}

func (p *program) hash(ctx context.Context) (ok bool, err error) {
	for _, dir := range p.dirs {
		if _, err := manifest.NewFolder(dir); err != nil {
			return false, errors.New("-dir " + manifest.Problem(dir, err))
		}
	}
	if info := statOf(p.stdout); info != nil && info.Mode().IsRegular() {
		p.tree.Omit = append(p.tree.Omit, info)
	}
	if p.output != "" {
		return p.hashToFile(ctx)
	}
	_, ok, err = p.writeDigests(ctx)
	return ok, err
}

// hashToFile writes the manifest that -o names. One that lacks a file never takes that name.
func (p *program) hashToFile(ctx context.Context) (ok bool, err error) {
	name := manifest.Quote(p.output)
	if overwritesInput(p.output, p.paths) {
		return false, fmt.Errorf("-o %s would overwrite a file that is to be hashed; choose another name", name)
	}
	ctx, stop := signal.NotifyContext(ctx, interrupt.Signals()...)
	defer stop()
	file, err := createAtomic(p.output)
	if err != nil {
		return false, errors.New("cannot write " + manifest.Problem(p.output, err))
	}
	p.out.Reset(file)
	p.tree.Omit = append(p.tree.Omit, file.identities...)

	stats, ok, err := p.writeDigests(ctx)
	err = cmp.Or(err, p.out.Flush())
	// An empty folder or an empty stdin is more often a mistake, such as a disk that is not mounted, than what was meant.
	nothing := stats.Files == 0 || p.noPaths && stats.Bytes == 0
	switch {
	case err == nil && nothing:
		return false, file.finish(fmt.Errorf("nothing was hashed, so %s was not written; check the paths", name))
	case err != nil || ok || file.inPlace():
		return ok, file.finish(err)
	}
	partial, err := file.finishAsPartial()
	if err != nil {
		return false, err
	}
	return false, fmt.Errorf("some files failed, so %s was not written; %s lists the %s that did not",
		name, manifest.Quote(partial), english.Plural(int(stats.Files), "file"))
}

// writeDigests hashes the paths, and reports whether every file could be read.
func (p *program) writeDigests(ctx context.Context) (stats tree.Stats, ok bool, err error) {
	ok = true
	var skipped tree.Stats
	stats, err = tree.Hash(ctx, p.tree, func(s *tree.Source[struct{}]) error {
		for _, path := range p.paths {
			if err := s.Path(path); err != nil {
				return err
			}
		}
		return nil
	}, func(r *tree.Result[struct{}]) error {
		if r.Dir != "" && r.Err == nil && manifest.MayBeTemporary(r.Name) && manifest.IsUnfinished(r.Path()) {
			skipped.Files, skipped.Bytes = skipped.Files+1, skipped.Bytes+r.Size
			p.complain(manifest.SkippedUnfinished(r.Path()))
			return nil
		}
		if r.Err != nil {
			ok = false
			p.complain(manifest.Problem(r.Path(), r.Err))
		}
		if r.Err != nil || p.summary && p.output == "" {
			return nil
		}
		p.erase()
		_, err := p.out.Write(p.style.Append(p.out.AvailableBuffer(), r.Dir, r.Name, r.Sum, r.Size))
		return err
	})
	stats.Files, stats.Bytes = stats.Files-skipped.Files, stats.Bytes-skipped.Bytes
	if err == nil {
		p.sumUp(stats)
	}
	return stats, ok, err
}

func (p *program) verify(ctx context.Context) (ok bool, err error) {
	c := &p.checker
	c.Stdout, c.Terminal, c.Complain, c.Quiet = p, isTerminal(p.stdout), p.complain, c.Quiet || p.summary
	if len(p.dirs) > 0 {
		if c.Folder, err = manifest.NewFolder(p.dirs[0]); err != nil {
			return false, errors.New("-dir " + manifest.Problem(p.dirs[0], err))
		}
	}
	ok = true
	ours := []fs.FileInfo{statOf(p.stdout)} // files that no manifest is expected to list
	for _, name := range p.paths {
		c.Tree = p.tree
		in := p.tree.Stdin
		if name == "-" {
			name, c.Tree.Stdin = "standard input", nil
		} else if file, err := os.Open(name); err != nil {
			ok = false
			p.complain(manifest.Problem(name, err))
			continue
		} else {
			in = file
		}
		ours = append(ours, statOf(in))
		good, err := c.Check(ctx, name, in)
		if file, opened := in.(*os.File); opened && in != p.tree.Stdin {
			file.Close()
		}
		if ok = ok && good; err != nil {
			return false, err
		}
	}
	if c.Folder != nil {
		complete, err := c.Unlisted(ctx, ours)
		if ok = ok && complete; err != nil {
			return false, err
		}
	}
	if !c.Status {
		p.sumUp(c.Stats)
	}
	return ok, nil
}

// Write writes to stdout, clear of any progress line.
func (p *program) Write(data []byte) (int, error) {
	p.erase()
	return p.out.Write(data)
}

func (p *program) describe(s tree.Stats) string {
	took := time.Since(p.start).Seconds()
	return fmt.Sprintf("%s, %d bytes in %s, %.0f MB/s",
		english.Plural(int(s.Files), "file"), s.Bytes, quantity.Duration(took), float64(s.Bytes)/1e6/took)
}

func (p *program) sumUp(s tree.Stats) {
	var skipped []string
	if s.Links > 0 {
		skipped = append(skipped, english.Plural(int(s.Links), "symbolic link"))
	}
	if s.Special > 0 {
		skipped = append(skipped, english.Plural(int(s.Special), "special file"))
	}
	if s.Outputs > 0 {
		skipped = append(skipped, "the output file itself")
	}
	switch {
	case p.summary && skipped != nil:
		p.complain(p.describe(s) + "; skipped " + english.List(skipped))
	case p.summary:
		p.complain(p.describe(s))
	case skipped != nil:
		p.complain("skipped " + english.List(skipped))
	}
}

// tick lets finished lines out, and on a terminal shows the progress of a long job.
func (p *program) tick(s tree.Stats) error {
	if p.out.Buffered() > 0 {
		p.erase()
	}
	err := p.out.Flush()
	if time.Since(p.start) > time.Second && s.Bytes > 0 && !p.checker.Status && isTerminal(p.stderr) {
		fmt.Fprintf(p.stderr, "\r\x1b[K%s", p.describe(s))
		p.drawn = true
	}
	return err
}

func (p *program) erase() {
	if p.drawn {
		fmt.Fprint(p.stderr, "\r\x1b[K")
		p.drawn = false
	}
}
