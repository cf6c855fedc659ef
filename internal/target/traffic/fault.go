package traffic

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"strconv"
	"syscall"
)

// A Fault is a way in which a request fails. There are few, and none quotes the request or the answer.
type Fault string

const (
	Refused     Fault = "connection refused"
	Dropped     Fault = "connection dropped"
	Unreachable Fault = "host unreachable"
	UnknownHost Fault = "unknown host"
	Untrusted   Fault = "untrusted certificate"
	NoHandshake Fault = "TLS handshake failed"
	NoHTTP2     Fault = "HTTP/2 not offered"
	Malformed   Fault = "malformed or aborted answer"
	Unanswered  Fault = "no answer in time"
	Unsent      Fault = "not sent, as every connection was waiting"
	NoSockets   Fault = "the load ran out of ports or files"
)

// statusFault returns "" for a 2xx or 3xx answer.
func statusFault(status int) Fault {
	if status < http.StatusBadRequest {
		return ""
	}
	return Fault("HTTP " + strconv.Itoa(status))
}

// Passing reports whether a server may show the fault only because it is still starting.
func (f Fault) Passing() bool {
	switch f {
	case Refused, Dropped, Unanswered, "HTTP 502", "HTTP 503", "HTTP 504":
		return true
	}
	return false
}

var errNoHTTP2 = errors.New(string(NoHTTP2))

type handshakeError struct{ error }

func (e handshakeError) Unwrap() error { return e.error }

func faultOf(ctx context.Context, err error) Fault {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, inHandshake := errors.AsType[handshakeError](err)
	_, inLookup := errors.AsType[*net.DNSError](err)
	op, onSocket := errors.AsType[*net.OpError](err)
	switch {
	case ctx.Err() != nil:
		return Unanswered
	case untrusted:
		return Untrusted
	case inHandshake:
		return NoHandshake
	case inLookup:
		return UnknownHost
	case err == errNoHTTP2:
		return NoHTTP2
	case errors.Is(err, syscall.EMFILE), errors.Is(err, syscall.EADDRNOTAVAIL):
		return NoSockets
	case errors.Is(err, syscall.EHOSTUNREACH), errors.Is(err, syscall.ENETUNREACH):
		return Unreachable
	case onSocket && op.Op == "dial":
		return Refused
	case onSocket, errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return Dropped
	}
	return Malformed
}
