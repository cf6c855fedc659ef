// Release builds an archive of both programs for each platform, and a SHA256SUMS made by hasher.
//
//	go run ./internal/release [-o DIR] [-platforms linux/amd64,...] VERSION
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	hasher "github.com/sweetspot/sweetspot/internal/hash/cli"
)

func main() {
	out := flag.String("o", "dist", "the `folder` for the archives")
	platforms := flag.String("platforms", "linux/amd64,linux/arm64,darwin/amd64,darwin/arm64,windows/amd64,windows/arm64", "a `list` of OS/architecture")
	flag.Parse()
	if err := release(flag.Arg(0), *out, strings.Split(*platforms, ",")); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func release(version, out string, platforms []string) error {
	if !regexp.MustCompile(`^\w[\w.+-]*$`).MatchString(version) {
		return errors.New("give a version, as in: go run ./internal/release v1.0.0")
	}
	temp, err := os.MkdirTemp("", "release")
	if err != nil {
		return err
	}
	defer os.RemoveAll(temp)
	if err := os.MkdirAll(out, 0o777); err != nil {
		return err
	}
	var archives []string
	for _, platform := range platforms {
		goos, goarch, _ := strings.Cut(platform, "/")
		name := fmt.Sprintf("sweetspot-%s-%s-%s", version, goos, goarch)
		stage := filepath.Join(temp, name)
		if err := build(filepath.Join(stage, name), version, goos, goarch); err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
		pack, extension := packTar, ".tar.gz"
		if goos == "windows" {
			pack, extension = packZip, ".zip"
		}
		var archive bytes.Buffer
		if err := pack(&archive, os.DirFS(stage)); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(out, name+extension), archive.Bytes(), 0o666); err != nil {
			return err
		}
		archives = append(archives, name+extension)
		fmt.Println(filepath.Join(out, name+extension))
	}
	if err := os.Chdir(out); err != nil {
		return err
	}
	if hasher.Run(context.Background(), append([]string{"-o", "SHA256SUMS"}, archives...), nil, os.Stdout, os.Stderr) != 0 {
		return errors.New("hasher could not write SHA256SUMS")
	}
	return nil
}

// build fills dir with the programs and their manual.
func build(dir, version, goos, goarch string) error {
	for _, name := range []string{"README.md", "LICENSE"} {
		text, err := os.ReadFile(name)
		if err != nil {
			return fmt.Errorf("%w; run this in the root of the repository", err)
		}
		if err := cmp.Or(os.MkdirAll(dir, 0o777), os.WriteFile(filepath.Join(dir, name), text, 0o666)); err != nil {
			return err
		}
	}
	cmd := exec.Command("go", "build", "-trimpath", "-o", dir+"/",
		"-ldflags=-s -w -X github.com/sweetspot/sweetspot/internal/version.release="+version, "./cmd/...")
	cmd.Env, cmd.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+goos, "GOARCH="+goarch), os.Stderr
	return cmp.Or(cmd.Run(), os.CopyFS(filepath.Join(dir, "docs"), os.DirFS("docs")))
}

func packTar(w io.Writer, files fs.FS) error {
	zipped := gzip.NewWriter(w)
	archive := tar.NewWriter(zipped)
	return cmp.Or(archive.AddFS(files), archive.Close(), zipped.Close())
}

func packZip(w io.Writer, files fs.FS) error {
	archive := zip.NewWriter(w)
	return cmp.Or(archive.AddFS(files), archive.Close())
}
