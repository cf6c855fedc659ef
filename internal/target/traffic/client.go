package traffic

import (
	"bufio"
	"context"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"sync/atomic"
	"time"
)

// A client has one connection, and one request at a time on it.
//
// For HTTP/1.1 it writes and reads the connection itself. net/http's Transport
// would pass each request through two more goroutines, at twice the CPU time.
type client struct {
	*endpoint
	socket atomic.Pointer[net.TCPConn] // nil if there is none

	conn   net.Conn // the socket, or TLS over it
	in     *bufio.Reader
	second *http.ClientConn // in place of in, for HTTP/2
	usedAt time.Time
}

// longestIdle is under the time after which common servers close an idle connection, which would look like an error.
const longestIdle = time.Second

// exchange sends the request at now, and reads the whole answer. It returns what went wrong, or "".
func (c *client) exchange(ctx context.Context, now time.Time) Fault {
	spent := c.second != nil && c.second.Available() == 0
	if c.conn != nil && (spent || now.Sub(c.usedAt) > longestIdle) {
		c.close()
	}
	status, err := c.send(ctx)
	if err != nil {
		c.close()
		return faultOf(ctx, err)
	}
	c.usedAt = time.Now()
	return statusFault(status)
}

func (c *client) send(ctx context.Context) (status int, err error) {
	if c.conn == nil {
		if err := c.connect(ctx); err != nil {
			return 0, err
		}
	}
	var response *http.Response
	if c.second != nil {
		response, err = c.second.RoundTrip(c.request())
	} else {
		response, err = c.roundTrip()
	}
	if err != nil {
		return 0, err
	}
	_, err = io.Copy(io.Discard, response.Body)
	response.Body.Close()
	if response.Close {
		c.close()
	}
	return response.StatusCode, err
}

// roundTrip returns the first answer that is not an interim one.
func (c *client) roundTrip() (*http.Response, error) {
	if _, err := c.conn.Write(c.wire); err != nil {
		return nil, err
	}
	for {
		response, err := http.ReadResponse(c.in, c.template)
		if err != nil || response.StatusCode >= http.StatusOK {
			return response, err
		}
	}
}

func (c *client) connect(ctx context.Context) error {
	address := c.address
	if reached := c.reached.Load(); reached != nil {
		address = reached.String()
	}
	dialer := net.Dialer{KeepAlive: -1} // which would cost four system calls
	conn, err := dialer.DialContext(ctx, "tcp", address)
	if err != nil {
		return err
	}
	c.conn = conn
	c.socket.Store(conn.(*net.TCPConn))
	c.reached.Store(conn.RemoteAddr().(*net.TCPAddr))
	if err := ctx.Err(); err != nil { // abort may have come too soon to see the socket
		return err
	}
	second := c.version == HTTP2
	if c.tls != nil {
		secure := tls.Client(conn, c.tls)
		if err := secure.Handshake(); err != nil {
			return handshakeError{err}
		}
		c.conn, second = secure, secure.ConnectionState().NegotiatedProtocol == "h2"
	}
	switch {
	case second:
		return c.startHTTP2(ctx)
	case c.version == HTTP2:
		return errNoHTTP2
	case c.in == nil:
		c.in = bufio.NewReader(c.conn)
	default:
		c.in.Reset(c.conn)
	}
	return nil
}

// startHTTP2 hands the connection to net/http.
func (c *client) startHTTP2(ctx context.Context) (err error) {
	conn := c.conn
	made := func(context.Context, string, string) (net.Conn, error) { return conn, nil }
	transport := &http.Transport{
		DialContext: made, DialTLSContext: made, DisableCompression: true, Protocols: new(http.Protocols),
	}
	transport.Protocols.SetHTTP2(true)
	transport.Protocols.SetUnencryptedHTTP2(true)
	c.second, err = transport.NewClientConn(ctx, c.template.URL.Scheme, c.address)
	return err
}

// abort makes an exchange return. Unlike the other methods, it may be called at any time.
func (c *client) abort() {
	if socket := c.socket.Load(); socket != nil {
		socket.Close()
	}
}

func (c *client) close() {
	if c.second != nil {
		c.second.Close()
	}
	if c.conn != nil {
		c.conn.Close()
	}
	c.conn, c.second = nil, nil
	c.socket.Store(nil)
}
