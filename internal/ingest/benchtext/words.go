package benchtext

import (
	"regexp"
	"strings"
)

// A token is a word or a number in a name.
type token struct {
	text       string
	start, end int
	number     bool
}

var tokenPattern = regexp.MustCompile(`\d+(?:\.\d+)?|\p{Lu}+s?\p{Ll}*|\pL\p{Ll}*`)

// tokenize cuts a name into numbers and words, at punctuation and at changes of case.
func tokenize(name string) []token {
	var tokens []token
	for _, at := range tokenPattern.FindAllStringIndex(name, -1) {
		t := token{text: name[at[0]:at[1]], start: at[0], end: at[1], number: name[at[0]] <= '9'}
		// In IOWorkers the last capital starts the next word.
		capitals := len(t.text) - len(strings.TrimLeft(t.text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
		if rest := t.text[capitals:]; capitals > 1 && rest != "" && rest != "s" {
			tokens = append(tokens, token{text: t.text[:capitals-1], start: t.start, end: t.start + capitals - 1})
			t.text, t.start = t.text[capitals-1:], t.start+capitals-1
		}
		tokens = append(tokens, t)
	}
	return tokens
}

// Words returns the words of a name or a heading, in lower case.
func Words(name string) []string {
	var words []string
	for _, t := range tokenize(name) {
		if !t.number {
			words = append(words, strings.ToLower(t.text))
		}
	}
	return words
}
