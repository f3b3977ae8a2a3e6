package intercept

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/reprobox/reprobox/cardstore/card"
)

func TestAnAllowanceIsSpentBeforeABodyIsRead(t *testing.T) {
	told := 0
	a := NewAllowance(10, func() { told++ })
	if body, err := a.readAll(strings.NewReader("123456"), 6); err != nil || string(body) != "123456" {
		t.Fatalf("got %q, %v", body, err)
	}
	if _, err := a.readAll(iotest.ErrReader(io.ErrNoProgress), 1<<50); err != errOverdrawn { //nolint:errorlint // it must not be the reader's
		t.Errorf("an announced body gives %v", err)
	}
	if _, err := a.readAll(strings.NewReader("12345"), -1); err == nil || told != 1 {
		t.Errorf("a streamed body gives %v, and the owner was told %d times", err, told)
	}
}

func TestAReplayMaySendWhatItsCaptureDid(t *testing.T) {
	uploading := func(size int64) int64 {
		return ReplayAllowance(&card.Card{Exchanges: []card.Exchange{{Request: card.Request{Body: &card.Blob{Size: size}}}}})
	}
	if small, large, huge := uploading(0), uploading(300<<20), uploading(8<<30); large-small != 300<<20 || huge != 1<<30 {
		t.Errorf("got %d, %d and %d", small, large, huge)
	}
}
