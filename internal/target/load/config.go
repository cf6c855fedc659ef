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

// A Header is one of the request's. Its value may be a secret, and is written nowhere.
type Header struct{ Name, Value string }

// Hidden stands in for a secret.
const Hidden = "HIDDEN"

var headerForm = regexp.MustCompile("^([!#$%&'*+.^_`|~0-9A-Za-z-]+):[ \t]*([^\\x00-\\x08\\x0a-\\x1f\\x7f]*)$")

// ParseHeader reads "Name: value". Its error does not quote the text.
func ParseHeader(text string) (Header, error) {
	m := headerForm.FindStringSubmatch(text)
	if m == nil {
		return Header{}, errors.New("write it on one line, like 'Accept: text/html'")
	}
	return Header{m[1], strings.TrimSpace(m[2])}, nil
}

var credentials = regexp.MustCompile(`://([^/?#]*)@`)

// HideCredentials returns a URL without the name and password that it may hold, which become a header.
func HideCredentials(url string) string { return credentials.ReplaceAllString(url, "://"+Hidden+"@") }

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

// conceal takes the request's secrets out of a failure, since a server may log what it is sent.
func (c Config) conceal(err error, values study.Setting) error {
	failure, ok := errors.AsType[*study.Failure](err)
	if !ok {
		return err
	}
	const shortest = 4 // a shorter word is no secret, and would blot out much else
	for _, secret := range c.secrets(values) {
		if len(secret) < shortest {
			continue
		}
		failure.Output = strings.ReplaceAll(failure.Output, secret, Hidden)
		// The output is only the end of a log, which can start in the middle of one.
		for cut := 1; cut <= len(secret)-shortest; cut++ {
			if rest, starts := strings.CutPrefix(failure.Output, secret[cut:]); starts {
				failure.Output = Hidden + rest
			}
		}
	}
	return failure
}

// secrets returns the headers' values, and the words of those, the longest first.
func (c Config) secrets(values study.Setting) (secrets []string) {
	r := c.request(values)
	if u, err := url.Parse(r.URL); err == nil && u.User != nil {
		password, _ := u.User.Password()
		(&http.Request{Header: r.Header}).SetBasicAuth(u.User.Username(), password)
		secrets = append(secrets, password)
	}
	separates := func(r rune) bool { return strings.ContainsRune(` ;,="`, r) }
	for _, lines := range r.Header {
		for _, value := range lines {
			secrets = append(append(secrets, value), strings.FieldsFunc(value, separates)...)
		}
	}
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return secrets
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
	return fmt.Sprint(cmp.Or(r.Method, http.MethodGet), " ", HideCredentials(r.URL))
}
