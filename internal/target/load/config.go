package load

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/sweetspot/sweetspot/internal/study"
	"github.com/sweetspot/sweetspot/internal/target"
	"github.com/sweetspot/sweetspot/internal/target/command"
	"github.com/sweetspot/sweetspot/internal/target/traffic"
)

// A Config describes a load and its server. Placeholders in the URL and the headers stand for axes.
type Config struct {
	Command command.Config // the scripts, and the server if it is to be started

	Request  traffic.Request // without its Header
	Headers  []Header
	BodyFile string // that the request's body was read from

	Duration time.Duration  // of a sample
	Warm     *time.Duration // before each; nil to find out
}

// A Header is one of the request's.
type Header struct{ Name, Value string }

var headerForm = regexp.MustCompile("^([!#$%&'*+.^_`|~0-9A-Za-z-]+):[ \t]*([^\\x00-\\x08\\x0a-\\x1f\\x7f]*)$")

// ParseHeader reads "Name: value". Its error does not quote the text.
func ParseHeader(text string) (Header, error) {
	m := headerForm.FindStringSubmatch(text)
	if m == nil {
		return Header{}, errors.New("write it on one line, like 'Accept: text/html'")
	}
	return Header{m[1], strings.TrimSpace(m[2])}, nil
}

// request returns the request for a setting. A value stays one part of the URL, whatever it holds.
func (c Config) request(values study.Setting) traffic.Request {
	escaped := slices.Clone(values)
	for i := range escaped {
		escaped[i].Value = strings.NewReplacer("+", "%20", "%2F", "/").Replace(url.QueryEscape(escaped[i].Value))
	}
	r := c.Request
	r.URL, r.Header = target.Expand(r.URL, escaped), http.Header{}
	for _, h := range c.Headers {
		r.Header.Add(h.Name, target.Expand(h.Value, values))
	}
	return r
}

// texts returns all of the request that may hold placeholders.
func (c Config) texts() []string {
	texts := []string{c.Request.URL}
	for _, h := range c.Headers {
		texts = append(texts, h.Value)
	}
	return texts
}

func (c Config) title() string {
	if c.Command.HasServer() {
		return c.Command.Server.Title()
	}
	return requestLine(c.Request)
}

func requestLine(r traffic.Request) string {
	return fmt.Sprint(cmp.Or(r.Method, http.MethodGet), " ", r.URL)
}
