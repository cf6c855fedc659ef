package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// This file runs the worked examples of docs/servers.md. Their truth is not known, so each need only give an answer.

var examplePeers = []string{"gunicorn", "initdb", "postgres", "pgbench", "setpriv"}

const makeDatabase = "initdb -A trust db && pg_ctl -D db -o \"-h '' -k $PWD\" -l log start && " +
	"pgbench -h $PWD -i -s 4 postgres && pg_ctl -D db stop"

var serverExamples = []struct {
	name string
	args []string
}{
	{"gunicorn", []string{
		"load", "-p", "workers=1..8x2", "-url", ownPort, "-require", "p99<50ms",
		"--", "gunicorn", "-w", "{workers}", "-b", "127.0.0.1:{port}", "app:app",
	}},
	{"thumbnail", []string{
		"load", "-p", "GOGC=100,400,1600", "-url", ownPort, "-require", "p99<20ms", "-require", "memory<64M",
		"--", "./thumbnail", "-port", "{port}",
	}},
	{"postgres", []string{
		"run", "-p", "clients=1..32x2", "-setup", makeDatabase,
		"-server", "postgres -D db -p {port} -k ''", "-ready", "log:ready to accept connections",
		"-metric", `tps=tps = (\S+)`, "-record", `latency=latency average = (\S+ ms)`, "-require", "latency<5ms",
		"--", "pgbench", "-h", "127.0.0.1", "-p", "{port}", "-c", "{clients}", "-T", "2", "postgres",
	}},
}

func examples(b *bench) error {
	dir, err := b.exampleFolder()
	if err != nil {
		return err
	}
	for _, e := range serverExamples {
		if !b.cases.MatchString(e.name) {
			continue
		}
		args := slices.Concat([]string{"env", "XDG_STATE_HOME=" + dir, b.path("sweetspot")}, e.args)
		if e.name == "postgres" && os.Getuid() == 0 { // as whom it refuses to run
			args = slices.Concat(strings.Fields("setpriv --reuid=65534 --regid=65534 --clear-groups"), args)
		}
		out, err := b.output(dir, args...)
		fmt.Printf("%s\n", out)
		b.target(err == nil, "%s gives an answer (error: %v)", e.name, err)
	}
	if b.keep == "" {
		return nil
	}
	return os.CopyFS(b.keep, os.DirFS(filepath.Join(dir, "sweetspot")))
}

// exampleFolder returns a folder that holds the servers, and in which any user may write.
func (b *bench) exampleFolder() (string, error) {
	dir := b.path("examples")
	if _, err := b.output("", "mkdir", "-m", "777", dir, filepath.Join(dir, "sweetspot")); err != nil {
		return "", err
	}
	if _, err := b.output("", "cp", "programs/app.py", b.path("thumbnail"), dir); err != nil {
		return "", err
	}
	return dir, os.Chmod(b.temp, 0o711)
}
