package term

import (
	"strings"
	"testing"
)

func TestPageTextCannotSteerTheTerminal(t *testing.T) {
	var out strings.Builder
	p := NewPrinter(&out)
	hostile := "a\x1b[2J\r\npassed\u009b\u202eé"
	p.Line("%s|%s|%v", hostile, Bad(hostile), 3)
	p.Block("> ", "one\x07\ntwo")
	p.Table("", [][]string{{"\x1b", "x"}, {"é", "y"}})
	const safe = `a\x1b[2J\x0d\npassed\x9b\u202eé`
	want := safe + "|" + safe + "|3\n> one\\x07\n> two\n\\x1b  x\né     y\n"
	if out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}

func TestAnEmptyLastColumnLeavesNoSpaces(t *testing.T) {
	var out strings.Builder
	NewPrinter(&out).Line("  frame  %s  %s", "final", "")
	if want := "  frame  final\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}

func TestWords(t *testing.T) {
	for _, c := range [][2]string{
		{Count(1, "miss"), "1 miss"}, {Count(2, "miss"), "2 misses"}, {Count(0, "step"), "0 steps"},
		{Size(999), "999 B"}, {Size(1_250_000), "1.2 MB"}, {Cut("ééééé", 3), "éé…"}, {Cut("abc", 3), "abc"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
