package main

import (
	"fmt"
	"log"
	"net/http"
	"os"
	"os/signal"
	"syscall"
)

// testServer is the scripts' command "server KIND PORT". It adds its id to the file pids.
func testServer() {
	kind, port := os.Args[1], os.Args[2]
	pids, _ := os.OpenFile("pids", os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o666)
	fmt.Fprintln(pids, os.Getpid())
	switch kind {
	case "stillborn":
		log.Fatal("no such database")
	case "deaf":
		port = "0"
	case "stubborn":
		signal.Ignore(syscall.SIGTERM)
	}
	log.Print("starting as ", kind)
	log.Fatal(http.ListenAndServe("127.0.0.1:"+port, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch kind {
		case "crash":
			log.Fatal("choked on ", r.Header.Get("Authorization"))
		case "missing":
			http.NotFound(w, r)
		}
	})))
}
