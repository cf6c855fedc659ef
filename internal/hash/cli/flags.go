package cli

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/sweetspot/sweetspot/internal/hash/lanes"
	"github.com/sweetspot/sweetspot/internal/hash/manifest"
	"github.com/sweetspot/sweetspot/internal/hash/tree"
)

const help = `hasher prints or checks SHA-256 digests, as sha256sum does, for whole trees.

Usage:
  hasher [flags] [PATH...]          files, folders, or - for standard input
  hasher -c [flags] MANIFEST...

Examples:
  hasher -dir src -workers 8 -q     hash a tree, and print only how fast
  hasher -o SHA256SUMS .            write a manifest, atomically
  hasher -c SHA256SUMS -dir .       check it, and report files that it lacks
  hasher -c --ignore-missing SHA256SUMS.asc     verify one download

What to hash:
  -dir DIR          a folder; with -c, one that the manifest should cover
  -exclude GLOB     leave out what matches; with a slash, a path below the root
  -follow           follow symbolic links within folders

How:
  -workers N        threads that hash (default: the usable CPUs)
  -sequential       read strictly one file at a time, for spinning disks
  -kernel NAME      auto, avx512, sha-ni, avx2 or generic

Output:
  -o FILE           write to FILE, atomically; if any file fails, to FILE.partial
  -q                print only a summary, on stderr
  -json             JSON Lines
  --tag             the BSD form
  -b, --binary      mark names with *;  -t, --text: don't
  -z, --zero        end records with NUL, and escape nothing

Checking:
  -c, --check       read digests from the manifests, and check them
  --quiet           don't print OK for each file
  --status          print nothing; the exit status tells
  --strict          fail on a malformed line
  -w, --warn        name each malformed line
  --ignore-missing  skip files that are not there

  -version          print the version, and the kernel in use
  -completion SHELL print completion for bash, zsh or fish
`

// A config is the command line.
type config struct {
	paths, dirs []string
	noPaths     bool // so it reads stdin
	output      string
	summary     bool
	check       bool
	version     bool
	completion  string
	style       manifest.Style
	checker     manifest.Checker
	tree        tree.Options
	excludes    []string
	kernel      string
}

func (c *config) flags() *flag.FlagSet {
	set := flag.NewFlagSet("hasher", flag.ContinueOnError)
	set.SetOutput(io.Discard)
	on := func(target *bool, names ...string) {
		for _, name := range names {
			set.BoolVar(target, name, false, "")
		}
	}
	do := func(f func(), names ...string) {
		for _, name := range names {
			set.BoolFunc(name, "", func(string) error { f(); return nil })
		}
	}
	on(&c.summary, "q")
	on(&c.check, "c", "check")
	on(&c.version, "version")
	on(&c.style.Binary, "b", "binary")
	on(&c.style.Zero, "z", "zero")
	on(&c.style.Tag, "tag")
	on(&c.style.JSON, "json")
	on(&c.tree.Follow, "follow")
	on(&c.tree.Sequential, "sequential")
	on(&c.checker.Strict, "strict")
	on(&c.checker.IgnoreMissing, "ignore-missing")
	do(func() { c.style.Binary = false }, "t", "text")
	// As in sha256sum, the last of these three wins.
	k := &c.checker
	do(func() { k.Quiet, k.Status, k.Warn = true, false, false }, "quiet")
	do(func() { k.Quiet, k.Status, k.Warn = false, true, false }, "status")
	do(func() { k.Quiet, k.Status, k.Warn = false, false, true }, "w", "warn")
	set.IntVar(&c.tree.Workers, "workers", 0, "")
	set.StringVar(&c.output, "o", "", "")
	set.StringVar(&c.kernel, "kernel", "auto", "")
	set.StringVar(&c.completion, "completion", "", "")
	set.Func("dir", "", func(dir string) error {
		c.dirs, c.paths = append(c.dirs, dir), append(c.paths, dir)
		return nil
	})
	set.Func("exclude", "", func(glob string) error {
		if c.excludes = append(c.excludes, strings.TrimSuffix(glob, "/")); !doublestar.ValidatePattern(glob) {
			return errors.New("a bracket or a brace is not closed")
		}
		return nil
	})
	return set
}

// parse reads flags with one dash or two, before or after the paths.
func parse(args []string) (*config, error) {
	c := new(config)
	set := c.flags()
	var named []string // the paths given without -dir
	for len(args) > 0 {
		arg, take := args[0], 1
		f := set.Lookup(strings.TrimLeft(arg, "-"))
		switch {
		case arg == "--":
			c.paths, named, args = append(c.paths, args[1:]...), append(named, args[1:]...), nil
			continue
		case len(arg) < 2 || arg[0] != '-':
			c.paths, named, args = append(c.paths, arg), append(named, arg), args[1:]
			continue
		case f == nil && len(arg) > 2 && strings.Trim(arg[1:], "bctwzq") == "": // as in -cw
			args = append([]string{arg[:2], "-" + arg[2:]}, args[1:]...)
			continue
		case f != nil && len(args) > 1:
			if _, isBool := f.Value.(interface{ IsBoolFlag() bool }); !isBool {
				take = 2
			}
		}
		if err := set.Parse(args[:take]); err != nil {
			return nil, err
		}
		args = args[take:]
	}
	if c.check {
		c.paths = named
	}
	if len(c.paths) == 0 {
		c.paths, c.noPaths = []string{"-"}, true
	}
	var err error
	set.Visit(func(f *flag.Flag) {
		if f.Name == "workers" && c.tree.Workers < 1 {
			err = errors.New("-workers must be 1 or more; leave it out to use every CPU")
		}
	})
	if err != nil {
		return nil, err
	}
	if c.tree.Kernel, err = lanes.Find(c.kernel); err != nil {
		return nil, err
	}
	if len(c.excludes) > 0 {
		c.tree.Exclude = c.excluded
	}
	return c, c.conflict()
}

func (c *config) conflict() error {
	for name, given := range map[string]bool{"ignore-missing": c.checker.IgnoreMissing, "status": c.checker.Status,
		"warn": c.checker.Warn, "quiet": c.checker.Quiet, "strict": c.checker.Strict} {
		if given && !c.check {
			return fmt.Errorf("the --%s option is meaningful only when verifying checksums", name)
		}
	}
	switch s := c.style; {
	case c.check && s.Tag:
		return errors.New("the --tag option is meaningless when verifying checksums")
	case c.check && s.Binary:
		return errors.New("the --binary and --text options are meaningless when verifying checksums")
	case c.check && (s.JSON || c.output != ""):
		return errors.New("-json and -o are for writing a manifest; -c tells its form by itself")
	case c.check && len(c.dirs) > 1:
		return errors.New("-c takes one -dir")
	case s.JSON && (s.Tag || s.Zero):
		return errors.New("-json is a form of its own; leave out --tag and -z")
	}
	return nil
}

// excluded matches a glob without a slash against a name, and one with a slash
// against the path below the root, or the path as it is printed.
func (c *config) excluded(root, full string) bool {
	full = filepath.ToSlash(full)
	below := strings.TrimLeft(full[min(len(root), len(full)):], "/")
	for _, glob := range c.excludes {
		candidates := []string{path.Base(full)}
		if strings.Contains(glob, "/") {
			candidates = []string{below, "/" + below, "./" + below, full}
		}
		for _, candidate := range candidates {
			if doublestar.MatchUnvalidated(glob, candidate) {
				return true
			}
		}
	}
	return false
}

// completionScript returns a script that completes the flags in the given shell.
func completionScript(shell string) (string, error) {
	var names []string
	new(config).flags().VisitAll(func(f *flag.Flag) { names = append(names, f.Name) })
	words := "-" + strings.Join(names, " -")
	switch shell {
	case "bash":
		return fmt.Sprintf("complete -o default -W '%s' hasher\n", words), nil
	case "zsh":
		return fmt.Sprintf("compdef '_arguments %s \"*:file:_files\"' hasher\n", words), nil
	case "fish":
		return "complete -c hasher -o " + strings.Join(names, " -o ") + "\n", nil
	}
	return "", fmt.Errorf("there is no completion for %q; use bash, zsh or fish", shell)
}
