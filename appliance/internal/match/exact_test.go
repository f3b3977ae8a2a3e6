package match

import (
	"strings"
	"testing"

	"github.com/reprobox/reprobox/cardstore/card"
)

func TestAnExactReadBeatsTheWindow(t *testing.T) {
	// The capture read both items before its save. A replay on a faster machine saves first.
	replay := func(format int) (r *run, first, second string) {
		c := newCapture(t)
		c.card.Format = format
		p := pageOf(&c.minted, 1)
		c.addAll("GET /item?id="+p.uuid(), "GET /item?id="+p.uuid(), "PUT /autosave")
		r = c.replay()
		p = pageOf(&r.minted, 1)
		r.gets(2, "PUT /autosave")
		return r, "GET /item?id=" + p.uuid(), "GET /item?id=" + p.uuid()
	}
	t.Run("in order", func(t *testing.T) {
		r, first, second := replay(card.Format)
		r.gets(0, first)
		r.gets(1, second)
		r.gets(0, first)
	})
	t.Run("out of order", func(t *testing.T) {
		r, first, second := replay(card.Format)
		r.OwnCode()
		r.gets(1, second)
		r.gets(0, first)
	})
	t.Run("a new id still goes by the window", func(t *testing.T) {
		r, _, _ := replay(card.Format)
		r.gets(1, "GET /item?id="+pageOf(&r.minted, 2).uuid())
	})
	t.Run("the first format replays as it did", func(t *testing.T) {
		r, first, _ := replay(card.FirstFormat)
		r.gets(1, first)
	})
}

func TestASavedStateGetsTheLatestReadWhateverItDraws(t *testing.T) {
	c := newCapture(t)
	c.card.Format = card.Format
	p := pageOf(&c.minted, 1)
	c.addAll("GET /count?r="+p.uuid(), "POST /notes", "GET /count?r="+p.uuid())
	r := c.replayFrom(true)
	r.gets(2, "GET /count?r="+pageOf(&r.minted, 1).uuid())
}

func TestATimeThatAllReadsShareLeavesTheWindowToDecide(t *testing.T) {
	c := newCapture(t)
	read := "GET /list?since=" + decimal(pageOf(&c.minted, 0).clock().UnixMilli())
	r := c.addAll(read, "POST /list x", read).replay()
	pageOf(&r.minted, 0).clock()
	r.gets(0, read)
	r.gets(0, read)
	r.gets(1, "POST /list x")
	r.gets(2, read)
}

func TestAMissShowsTheBytesThatDiffer(t *testing.T) {
	large := strings.Repeat("\xff", maxText)
	for name, c := range map[string]struct{ recorded, sent, want string }{
		"bytes":           {"\xc8\x00\x01\x02", "\xc8\x00\x07\x02", "body from byte 2: 07 02 (of 4 bytes), recorded 01 02 (of 4 bytes)"},
		"text in bytes":   {"\xc8\x00n=12", "\xc8\x00n=345", `body from byte 4: "345" (of 7 bytes), recorded "12" (of 6 bytes)`},
		"cut short":       {"\xc8\x00\x01", "\xc8\x00", "body from byte 2: the end (2 bytes), recorded 01 (of 3 bytes)"},
		"text, then none": {"\x08\x01", "\x08\x81", "body from byte 1: 81 (of 2 bytes), recorded 01 (of 2 bytes)"},
		"a large image":   {large + "\x01", large + "\x02", "body from byte 1048576: 02 (of 1048577 bytes), recorded 01 (of 1048577 bytes)"},
	} {
		t.Run(name, func(t *testing.T) {
			capture := newCapture(t)
			capture.add("POST /upload "+c.recorded, "Content-Type: image/png")
			r := capture.replay()
			r.misses(c.want, "POST /upload "+c.sent, "Content-Type: image/png")
			r.gets(0, "POST /upload "+c.recorded, "Content-Type: image/png")
		})
	}
	t.Run("a socket message", func(t *testing.T) {
		c := newCapture(t)
		c.add("GET /ws").Messages = []card.Message{{FromClient: true, Binary: c.put("\xc8\x01")}}
		r := c.replay()
		conversation, err := r.Converse(r.gets(0, "GET /ws"))
		if err != nil {
			t.Fatal(err)
		}
		_, miss := conversation.Heard([]byte("\xc8\x02"))
		equal(t, miss.Reason, "message from byte 1: 02 (of 2 bytes), recorded 01 (of 2 bytes)")
	})
}

func TestAnExactReadIsTakenOutOfTurnOnlyFromTheCapturedCode(t *testing.T) {
	for ownCode, want := range map[bool]int{true: 2, false: 0} {
		c := newCapture(t)
		p := pageOf(&c.minted, 1)
		r := c.addAll("GET /item?id="+p.uuid(), "PUT /autosave", "GET /item?id="+p.uuid()).replay()
		if ownCode {
			r.OwnCode()
		}
		p = pageOf(&r.minted, 1)
		p.uuid()
		r.gets(want, "GET /item?id="+p.uuid())
	}
}
