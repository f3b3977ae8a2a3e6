package importer

import (
	"archive/zip"
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/internal/textfile"
)

const howToSave = `open the browser's developer tools on the Network tab, tick "Disable cache" and "Preserve log", reload the page, ` +
	`reproduce the bug, and export the HAR with its content (in Playwright, record with content "embed" or "attach")`

// maxUnpacked bounds all that one import may unpack from zips and compressed bodies.
const maxUnpacked = 1 << 30

// archive is a HAR being read. Bodies go to blobs entry by entry.
type archive struct {
	blobs    card.BlobStore
	files    fs.FS
	entries  []*entry
	start    time.Time
	warnings warnings
	// read counts the file's entries, usable or not.
	read int
	// local counts the entries for addresses such as data:, which need no answer.
	local    int
	unpacked int64
	// startIndex is the entry that opens the card's URL.
	startIndex int
}

func badHAR(place, cause, fix string) error {
	return &card.Error{Code: CodeHAR, Place: place, Cause: cause, Fix: fix}
}

func readArchive(r io.Reader, files fs.FS, blobs card.BlobStore) (*archive, error) {
	a := &archive{blobs: blobs, files: files}
	buffered := bufio.NewReader(r)
	magic, _ := buffered.Peek(4) // a failing reader fails again below
	var err error
	switch {
	case bytes.HasPrefix(magic, []byte("PK")):
		err = a.readZip(buffered)
	case bytes.HasPrefix(magic, gzipMagic):
		var unzipped *gzip.Reader
		if unzipped, err = gzip.NewReader(buffered); err != nil {
			return nil, badHAR("", "the gzip file is damaged", "get a fresh copy")
		}
		err = a.readJSON(a.metered(unzipped))
	default:
		err = a.readJSON(buffered)
	}
	if err != nil {
		return nil, err
	}
	return a, a.finish()
}

type meter struct {
	io.Reader
	total *int64
}

func (m meter) Read(p []byte) (int, error) {
	n, err := m.Reader.Read(p)
	if *m.total += int64(n); *m.total > maxUnpacked {
		return n, &card.LimitError{Limit: card.LimitUnpackedSize, Max: maxUnpacked}
	}
	return n, err
}

func (a *archive) metered(r io.Reader) io.Reader { return meter{r, &a.unpacked} }

func (a *archive) readZip(r io.Reader) error {
	spool, err := os.CreateTemp("", "reprobox-import-*.zip")
	if err != nil {
		return fmt.Errorf("making room for the zip: %w", err)
	}
	// Without a name, its secrets do not outlive a kill.
	if os.Remove(spool.Name()) != nil {
		defer os.Remove(spool.Name())
	}
	defer spool.Close()
	size, err := io.Copy(spool, r)
	if err != nil {
		return fmt.Errorf("reading the zip: %w", err)
	}
	files, err := zip.NewReader(spool, size)
	if err != nil {
		return badHAR("", "the zip is damaged or cut off", "get a fresh copy")
	}
	hars := slices.DeleteFunc(slices.Clone(files.File), func(f *zip.File) bool {
		return !strings.EqualFold(path.Ext(f.Name), ".har") || strings.HasPrefix(path.Base(f.Name), "._")
	})
	if len(hars) != 1 {
		return badHAR("", fmt.Sprintf("the zip holds %d .har files", len(hars)),
			"import a zip with exactly one; a card, a Playwright trace, a Charles session or a Fiddler archive is not a HAR")
	}
	har, err := hars[0].Open()
	if err != nil {
		return badHAR("", "the HAR in the zip cannot be opened: "+err.Error(), "unpack it and import the .har file")
	}
	defer har.Close()
	if a.files, err = fs.Sub(files, path.Dir(hars[0].Name)); err != nil {
		a.files = files
	}
	return a.readJSON(a.metered(har))
}

// readJSON holds one entry in memory at a time.
func (a *archive) readJSON(r io.Reader) error {
	decoder := json.NewDecoder(textfile.NewReader(r))
	hasEntries := false
	var failure error
	err := eachMember(decoder, "log", func() error {
		return eachMember(decoder, "entries", func() error {
			hasEntries = true
			if token, err := decoder.Token(); err != nil || token == nil {
				return err
			} else if token != json.Delim('[') {
				return errNotHAR
			}
			for decoder.More() {
				var raw json.RawMessage
				if err := decoder.Decode(&raw); err != nil {
					return err
				}
				if failure = a.add(raw); failure != nil {
					return failure
				}
			}
			_, err := decoder.Token()
			return err
		})
	})
	switch {
	case failure != nil:
		return failure
	case err == nil && !hasEntries:
		err = errNotHAR
	case err == nil && decoder.More():
		return badHAR(fmt.Sprintf("byte %d", decoder.InputOffset()), "more text follows the end of the HAR", "import one HAR at a time")
	}
	return a.explain(err, decoder.InputOffset())
}

var errNotHAR = errors.New("not a HAR")

// eachMember reads an object, and calls read for the value of one of its members.
func eachMember(decoder *json.Decoder, name string, read func() error) error {
	if token, err := decoder.Token(); err != nil {
		return err
	} else if token != json.Delim('{') {
		return errNotHAR
	}
	for decoder.More() {
		key, err := decoder.Token()
		if err == nil && key == name {
			err = read()
		} else if err == nil {
			err = decoder.Decode(new(json.RawMessage))
		}
		if err != nil {
			return err
		}
	}
	_, err := decoder.Token()
	return err
}

func (a *archive) explain(err error, offset int64) error {
	_, isSyntax := errors.AsType[*json.SyntaxError](err)
	_, isLimit := errors.AsType[*card.LimitError](err)
	switch {
	case err == nil || isLimit:
		return err
	case errors.Is(err, io.EOF) && offset == 0:
		return badHAR("", "the file is empty", howToSave)
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return badHAR("", fmt.Sprintf("the HAR is cut off after %d entries", a.read), "export or download it again")
	case errors.Is(err, errNotHAR):
		return badHAR("", `the file is not a HAR: it has no list "log.entries"`, "give a Recorder flow or a scenario as the journey, and a storage state as the storage")
	case isSyntax && offset <= 1:
		return badHAR("", "the file is not a HAR: it is not JSON in UTF-8, or in UTF-16 with a byte order mark", howToSave)
	case isSyntax:
		return badHAR(fmt.Sprintf("after byte %d (%d entries)", offset, a.read), "the HAR is not valid JSON: "+err.Error(), "undo any edit to it, or export it again")
	}
	return badHAR("", "the HAR cannot be read: "+err.Error(), "get a fresh copy")
}

// finish puts the entries in order and completes those that lean on others.
func (a *archive) finish() error {
	if len(a.entries) == 0 {
		cause := "the HAR has no entries"
		if a.read > 0 {
			cause = fmt.Sprintf("none of the HAR's %d entries is a usable http request", a.read)
			if len(a.warnings.first) > 0 {
				cause += " (" + a.warnings.first[0] + ")"
			}
		}
		return &card.Error{Code: CodeEmpty, Cause: cause, Fix: howToSave}
	}
	if !slices.ContainsFunc(a.entries, func(e *entry) bool { return e.hasBody() || len(e.Messages) > 0 }) {
		cause := fmt.Sprintf("the HAR has no response bodies (requests: %d)", len(a.entries))
		if i := slices.IndexFunc(a.entries, func(e *entry) bool { return e.lostFile != "" }); i >= 0 {
			return &card.Error{Code: CodeEmpty, Cause: cause + ": they are in side files such as " + quote(a.entries[i].lostFile),
				Fix: "keep those files beside the HAR, or import a zip of them all"}
		}
		if slices.ContainsFunc(a.entries, func(e *entry) bool { return e.cut }) {
			return &card.Error{Code: CodeEmpty, Cause: cause + " that are whole", Fix: howToKeepWhole}
		}
		return &card.Error{Code: CodeEmpty, Cause: cause, Fix: howToSave}
	}
	if a.local > 0 {
		a.warnings.add("left out %d entries for addresses that are not on the network, such as data: and extensions", a.local)
	}
	for _, e := range a.entries {
		if e.Response == nil && e.Ending == card.EndOpen && !e.exact {
			a.warn(e, "it has no answer in the HAR, so it stays unanswered in a replay")
		}
	}
	a.order()
	a.dropWorkerCopies()
	a.fillFromCache()
	return nil
}
