package model

import (
	"github.com/reprobox/reprobox/cardstore/card"
)

// RedactRules add to and lift the rules that find secrets. The zero value changes nothing.
// A name is that of a header, cookie, field or storage item, in any case; *
// stands for any text.
type RedactRules struct {
	// Names hold secrets, whatever their values look like.
	Names []string `json:"names,omitempty"`
	// Patterns are regular expressions for secrets. With a group, the first group is the secret.
	Patterns []string `json:"patterns,omitempty"`
	// KeepNames, KeepValues and KeepKinds are never secrets.
	KeepNames  []string `json:"keep_names,omitempty"`
	KeepValues []string `json:"keep_values,omitempty"`
	KeepKinds  []string `json:"keep_kinds,omitempty"`
}

// Review tells what a card holds, before it is saved. It reveals no secret.
type Review struct {
	Kept     Kept             `json:"kept"`
	Replaced []card.Redaction `json:"replaced"`
	// LeftOut is what the page had and the card has not.
	LeftOut []string `json:"left_out"`
	// Notes name what a person should look at before sharing the card.
	Notes []string `json:"notes"`
}

// Kept is what a card holds.
type Kept struct {
	Steps     int `json:"steps"`
	Exchanges int `json:"exchanges"`
	// BodyBytes is the size of all request and answer bodies.
	BodyBytes      int64    `json:"body_bytes"`
	Hosts          []string `json:"hosts"`
	SocketMessages int      `json:"socket_messages"`
	// Cookies, StorageItems, Databases, Fields and Files list names, not values.
	Cookies        []string `json:"cookies"`
	StorageItems   []string `json:"storage_items"`
	Databases      []string `json:"databases"`
	Fields         []string `json:"fields"`
	Files          []string `json:"files"`
	ConsoleEntries int      `json:"console_entries"`
	Picture        bool     `json:"picture"`
}
