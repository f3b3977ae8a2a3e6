package card

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/klauspost/compress/flate"

	"github.com/reprobox/reprobox/internal/textfile"
)

// directoryBudget is more than the zip directory of MaxEntries blobs takes.
const directoryBudget = MaxEntries*192 + 1<<20

// source is the file under a zip. It marks the file's own failures, which are
// no fault of the card, and stops the zip reader from loading a directory of
// millions of entries.
type source struct {
	file io.ReaderAt
	// budget is what may still be read; it is nil once the directory is loaded.
	budget *int
}

type sourceError struct{ error }

func (s *source) ReadAt(p []byte, offset int64) (int, error) {
	if offset < 0 {
		return 0, zip.ErrFormat
	}
	if s.budget != nil {
		if *s.budget -= len(p); *s.budget < 0 {
			return 0, sourceError{&LimitError{Limit: LimitEntries, Max: MaxEntries}}
		}
	}
	n, err := s.file.ReadAt(p, offset)
	if err != nil && !errors.Is(err, io.EOF) {
		err = sourceError{err}
	}
	return n, err
}

// readEntries lists a zip's files by name, once they have proved harmless.
func readEntries(r io.ReaderAt, size int64) (map[string]*zip.File, error) {
	if err := within(LimitFileSize, size, MaxFileSize); err != nil {
		return nil, err
	}
	src := &source{file: r, budget: new(directoryBudget)}
	archive, err := zip.NewReader(src, size)
	var own sourceError
	if errors.As(err, &own) {
		return nil, own.error
	}
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, notAZip(r, size)
	}
	src.budget = nil
	// Every replay unpacks its bundles, and this reader is the faster.
	archive.RegisterDecompressor(zip.Deflate, flate.NewReader)
	if err := within(LimitEntries, int64(len(archive.File)), MaxEntries); err != nil {
		return nil, err
	}

	entries := make(map[string]*zip.File, len(archive.File))
	unpackedLeft, packedLeft := uint64(unpackedLimit(size)), uint64(size)
	for _, entry := range archive.File {
		if err := checkEntry(entry); err != nil {
			return nil, err
		}
		if entry.UncompressedSize64 > unpackedLeft {
			return nil, &LimitError{Limit: LimitUnpackedSize, Max: unpackedLimit(size)}
		}
		if entry.CompressedSize64 > packedLeft {
			return nil, unsafeEntry(entry.Name, "the entries overlap, as in a zip bomb")
		}
		unpackedLeft -= entry.UncompressedSize64
		packedLeft -= entry.CompressedSize64
		name := strings.TrimPrefix(entry.Name, "./")
		if entries[name] != nil {
			return nil, unsafeEntry(entry.Name, "two entries have this name")
		}
		entries[name] = entry
	}
	return entries, nil
}

func checkEntry(entry *zip.File) error {
	const encrypted = 1
	name := entry.Name
	switch {
	case strings.HasPrefix(name, "/"), strings.ContainsAny(name, "\\:\x00"), slices.Contains(strings.Split(name, "/"), ".."):
		return unsafeEntry(name, "its path climbs out of the card")
	case entry.Mode()&fs.ModeType&^fs.ModeDir != 0:
		return unsafeEntry(name, "it is a link or a device, not a file")
	case entry.Flags&encrypted != 0:
		return &Error{Code: CodeForeign, Place: "entry " + quote(name), Cause: "it is encrypted", Fix: "zip the card again without a password"}
	case entry.Method != zip.Store && entry.Method != zip.Deflate:
		return &Error{Code: CodeForeign, Place: "entry " + quote(name),
			Cause: fmt.Sprintf("it is packed with zip method %d", entry.Method), Fix: "zip the card again with deflate"}
	}
	return nil
}

// notAZip tells from a file's first bytes what it is instead.
func notAZip(r io.ReaderAt, size int64) error {
	head := make([]byte, max(0, min(size, 512)))
	n, _ := r.ReadAt(head, 0) // whatever could be read is enough for a hint
	head = head[:n]
	text := bytes.TrimSpace(textfile.Decode(head))
	foreign := func(cause, fix string) error { return &Error{Code: CodeForeign, Cause: cause, Fix: fix} }
	switch {
	case size == 0:
		return &Error{Code: CodeCut, Cause: "the file is empty", Fix: "copy or download the card again"}
	case bytes.HasPrefix(head, []byte("PK")):
		return &Error{Code: CodeCut, Place: fmt.Sprintf("byte %d", size),
			Cause: "the file is cut short or damaged: the zip directory at its end cannot be read", Fix: "copy or download the card again"}
	case bytes.HasPrefix(text, []byte("version https://git-lfs")):
		return foreign("this is a Git LFS pointer, not a card", "run git lfs pull")
	case bytes.HasPrefix(text, []byte("{")) && bytes.Contains(text, []byte(`"log"`)):
		return foreign("this looks like a HAR, not a card", "turn it into a card with reprobox import")
	case bytes.HasPrefix(text, []byte("{")):
		return foreign("this is JSON, not a card", "if it is a scenario, make a card from it with reprobox capture")
	case bytes.HasPrefix(text, []byte("<")):
		return foreign("this is a web page, not a card", "download the card itself, not the page that shows it")
	default:
		return foreign("this is not a card: a card is a zip file", "name a file that reprobox capture, record or import made")
	}
}

// entryReader turns the zip reader's failures into errors that name the entry.
type entryReader struct {
	io.ReadCloser
	name string
}

func openEntry(entry *zip.File) (io.ReadCloser, error) {
	content, err := entry.Open()
	if err != nil {
		return nil, damaged(entry.Name, err)
	}
	return entryReader{content, entry.Name}, nil
}

func (e entryReader) Read(p []byte) (int, error) {
	n, err := e.ReadCloser.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = damaged(e.name, err)
	}
	return n, err
}

func damaged(entry string, err error) error {
	var own sourceError
	if errors.As(err, &own) {
		return own.error
	}
	if errors.Is(err, zip.ErrChecksum) {
		return tampered(entry, "wrong hash: its content does not fit its checksum")
	}
	return tampered(entry, "it cannot be unpacked: "+err.Error())
}
