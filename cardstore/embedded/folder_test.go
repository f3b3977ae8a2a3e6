package embedded

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/versity/versitygw/s3err"
	"github.com/versity/versitygw/s3response"
)

func TestHalfABodyOrAClimbingKeyIsNeverWritten(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "store")
	f, err := openFolder(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer f.files.Shutdown()
	for key, size := range map[string]int64{"cut": 8, "../outside": 4} {
		_, err := f.PutObject(t.Context(), s3response.PutObjectInput{Key: &key, ContentLength: &size, Body: strings.NewReader("half")})
		if _, missing := os.Stat(filepath.Join(dir, key)); err == nil || !errors.Is(missing, fs.ErrNotExist) {
			t.Errorf("%s: put gives %v, and stat %v", key, err, missing)
		}
	}
}

func TestAFullDiskIsInsufficientStorage(t *testing.T) {
	var answer s3err.APIError
	if err := diskError(&fs.PathError{Err: syscall.ENOSPC}); !errors.As(err, &answer) || answer.HTTPStatusCode != 507 {
		t.Errorf("got %v", err)
	}
}

func TestAServerThatWasNeverUsedCloses(t *testing.T) {
	s, err := Start(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	if err := s.Close(); err != nil {
		t.Error(err)
	}
}
