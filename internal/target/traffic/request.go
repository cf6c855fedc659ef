// Package traffic sends HTTP requests to one URL, and times the answers.
//
// It connects to that URL's host and no other: it uses no proxy, and follows no
// redirect. It repeats no request, so a dropped connection is an error that is counted.
package traffic

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"sync/atomic"
)

// A Request is what every client sends.
type Request struct {
	URL    string
	Method string // empty for GET
	Header http.Header
	Body   []byte

	Version  Version
	Insecure bool // accept any certificate
}

// A Version is one of HTTP.
type Version string

const (
	Negotiated Version = "" // 2 if the server offers it over TLS, and otherwise 1.1
	HTTP1      Version = "1.1"
	HTTP2      Version = "2"
)

// Address returns the host and port of a URL, or says what is wrong with it. The error does not quote it.
func Address(text string) (string, error) {
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		return "", errors.New("it is not an http or https URL; write it like http://127.0.0.1:8080/path")
	}
	port := "80"
	if u.Scheme == "https" {
		port = "443"
	}
	return net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), port)), nil
}

// An endpoint is a request made ready to send many times.
type endpoint struct {
	template *http.Request // without its body
	body     []byte
	wire     []byte // all of it, as HTTP/1.1
	version  Version
	tls      *tls.Config // nil for plain text

	address string
	reached atomic.Pointer[net.TCPAddr] // once a connection has shown it, so that the name is looked up once
}

func newEndpoint(r Request) (*endpoint, error) {
	address, err := Address(r.URL)
	if err != nil {
		return nil, err
	}
	template, err := http.NewRequest(r.Method, r.URL, nil)
	if err != nil {
		return nil, err
	}
	template.Header.Set("User-Agent", "sweetspot")
	if user := template.URL.User; user != nil {
		password, _ := user.Password()
		template.SetBasicAuth(user.Username(), password)
	}
	for name, values := range r.Header {
		template.Header[name] = values
	}
	template.Host = cmp.Or(template.Header.Get("Host"), template.Host)
	template.ContentLength = int64(len(r.Body))
	e := &endpoint{template: template, body: r.Body, version: r.Version, address: address}
	if template.URL.Scheme == "https" {
		e.tls = tlsConfig(r, template.URL.Hostname())
	}
	var wire bytes.Buffer
	err = e.request().Write(&wire)
	e.wire = wire.Bytes()
	return e, err
}

func tlsConfig(r Request, host string) *tls.Config {
	config := &tls.Config{ServerName: host, InsecureSkipVerify: r.Insecure, NextProtos: []string{"h2", "http/1.1"}}
	if r.Version == HTTP1 {
		config.NextProtos = config.NextProtos[1:]
	}
	return config
}

// request returns a copy of the template with a body that has not been read.
func (e *endpoint) request() *http.Request {
	r := *e.template
	if len(e.body) > 0 {
		r.Body = io.NopCloser(bytes.NewReader(e.body))
	}
	return &r
}
