package card

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strings"

	"github.com/reprobox/reprobox/internal/textfile"
)

// File is an open card file: the card, and the [Blobs] that it names. Bodies
// stay in the file until they are asked for.
type File struct {
	Card *Card

	entries map[string]*zip.File
	closer  io.Closer
}

// Read opens a card file and verifies every hash in it. Bad input gives an
// [*Error] or a [*LimitError]; any other error is r's own. r must stay readable
// while the file's blobs are in use.
func Read(r io.ReaderAt, size int64) (*File, error) {
	f, err := read(r, size, memoryLimit)
	if err != nil {
		return nil, err
	}
	if err := f.verify(); err != nil {
		return nil, err
	}
	return f, nil
}

// ReadLazily is [Read] for a file that was verified before: each blob's hash
// is checked only when that blob is read.
func ReadLazily(r io.ReaderAt, size int64) (*File, error) {
	// An earlier version may have let in a card that packs better than this one allows.
	return read(r, size, func(int64) int64 { return math.MaxInt64 })
}

func read(r io.ReaderAt, size int64, memoryFor func(packedSize int64) int64) (*File, error) {
	entries, err := readEntries(r, size)
	if err != nil {
		return nil, err
	}
	f := &File{entries: entries}
	if f.Card, err = f.readManifest(memoryFor); err != nil {
		return nil, err
	}
	for _, b := range f.Card.Blobs() {
		if _, err := f.entry(b); err != nil {
			return nil, err
		}
	}
	return f, nil
}

// Open is [Read] on the file at path, which it names in its errors.
func Open(path string) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	var f *File
	info, err := file.Stat()
	switch {
	case err != nil:
	case info.IsDir():
		err = &Error{Code: CodeForeign, Cause: "this is a folder, not a card", Fix: "name a .card file"}
	default:
		f, err = Read(file, info.Size())
	}
	if err != nil {
		_ = file.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	f.closer = file
	return f, nil
}

// Close closes the file that [Open] opened. After [Read] it does nothing.
func (f *File) Close() error {
	if f.closer == nil {
		return nil
	}
	return f.closer.Close()
}

// Open implements [Blobs]. Reading fails when the content does not fit its hash.
func (f *File) Open(b Blob) (io.ReadCloser, error) {
	entry, err := f.entry(b)
	if err != nil {
		return nil, err
	}
	content, err := openEntry(entry)
	if err != nil {
		return nil, err
	}
	return struct {
		io.Reader
		io.Closer
	}{newVerifier(content, b), content}, nil
}

func (f *File) entry(b Blob) (*zip.File, error) {
	name := blobFolder + b.SHA256
	entry, ok := f.entries[name]
	if !ok {
		return nil, tampered(name, "the card names this body, but the file lacks it")
	}
	if size := int64(entry.UncompressedSize64); size != b.Size {
		return nil, tampered(name, fmt.Sprintf("wrong hash: it has %d bytes, and the body with this hash has %d", size, b.Size))
	}
	return entry, nil
}

func (f *File) verify() error {
	for _, b := range f.Card.Blobs() {
		content, err := f.Open(b)
		if err != nil {
			return err
		}
		_, err = io.Copy(io.Discard, content)
		_ = content.Close()
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *File) readManifest(memoryFor func(packedSize int64) int64) (*Card, error) {
	entry, ok := f.entries[manifestName]
	if !ok {
		return nil, f.noManifest()
	}
	size, memory := int64(entry.UncompressedSize64), memoryFor(int64(entry.CompressedSize64))
	if err := cmp.Or(within(LimitManifestSize, size, MaxManifestSize), within(LimitManifestMemory, textMemory(size), memory)); err != nil {
		return nil, err
	}
	content, err := openEntry(entry)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	text := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	if _, err := text.ReadFrom(textfile.NewReader(content)); err != nil {
		return nil, err
	}
	return decodeManifest(text.Bytes(), memory)
}

func (f *File) noManifest() error {
	fix := "name a file that reprobox capture, record or import made"
	for name := range f.entries {
		if strings.HasSuffix(name, ".har") {
			fix = "it holds a HAR, so turn it into a card with reprobox import"
			break
		}
		if strings.HasSuffix(name, ".card") {
			fix = "it holds a card, so unpack it first"
		}
	}
	return &Error{Code: CodeForeign, Cause: "this zip is not a card: it has no " + manifestName + " at its top", Fix: fix}
}

func decodeManifest(text []byte, memory int64) (*Card, error) {
	weight, err := checkManifestLimits(text)
	if err := cmp.Or(err, within(LimitManifestMemory, weight, memory)); err != nil {
		return nil, err
	}
	var c Card
	if err := json.Unmarshal(text, &c); err != nil {
		// A newer format may have any shape, and only its number is to be trusted.
		var version struct{ Format int }
		if json.Unmarshal(text, &version) == nil && version.Format > Format {
			return nil, newer(version.Format)
		}
		return nil, undecodable(err)
	}
	if err := c.Validate(); err != nil {
		var fault *Error
		if errors.As(err, &fault) && fault.Code == CodeInvalid {
			fault.Place = manifestName + ": " + fault.Place
		}
		return nil, err
	}
	return &c, nil
}

func undecodable(err error) error {
	var syntax *json.SyntaxError
	var mismatch *json.UnmarshalTypeError
	switch {
	case errors.As(err, &syntax):
		return invalid(fmt.Sprintf("%s: byte %d", manifestName, syntax.Offset), recapture, "%v", syntax)
	case errors.As(err, &mismatch) && mismatch.Field != "":
		return invalid(manifestName+": "+mismatch.Field, recapture, "cannot be a JSON %s", mismatch.Value)
	default:
		return invalid(manifestName, recapture, "%v", err)
	}
}

func newer(format int) *Error {
	return &Error{Code: CodeNewer, Place: manifestName + ": format",
		Cause: fmt.Sprintf("the card has format %d, from a newer version of reprobox, and this version reads formats up to %d", format, Format),
		Fix:   "upgrade reprobox"}
}
