package vault

import (
	"bytes"
	"errors"
	"path/filepath"
	"testing"
)

func TestOnlyTheSameKeyAndLabelOpen(t *testing.T) {
	keyFile := filepath.Join(t.TempDir(), "key")
	sealed, err := New("", keyFile).Seal("a", "hunter2-hunter2")
	if err != nil || bytes.Contains(sealed, []byte("hunter2")) {
		t.Fatalf("sealed as %q, %v", sealed, err)
	}
	var text string
	if err := New("", keyFile).Open("a", sealed, &text); err != nil || text != "hunter2-hunter2" {
		t.Errorf("opened as %q, %v", text, err)
	}
	if err := New("", keyFile).Open("b", sealed, &text); !errors.Is(err, ErrWrongKey) {
		t.Errorf("another label gave %v", err)
	}
	if err := New("another secret", keyFile).Open("a", sealed, &text); !errors.Is(err, ErrWrongKey) {
		t.Errorf("another key gave %v", err)
	}
}
