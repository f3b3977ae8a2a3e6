package card

import (
	"archive/zip"
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/klauspost/compress/flate"
)

const (
	manifestName = "card.json"
	blobFolder   = "blobs/"

	// sampleSize is how much of an entry is tried to see whether it compresses.
	sampleSize   = 64 << 10
	deflateLevel = 5
)

// Write writes c as a card file and returns its id. The same card always gives
// the same bytes. Bodies are streamed from blobs and checked against their
// hashes. After an error, what was written is not a card.
func Write(w io.Writer, c *Card, blobs Blobs) (id string, err error) {
	manifest, err := encodeManifest(c)
	if err != nil {
		return "", err
	}
	weight, err := checkManifestLimits(manifest)
	if err != nil {
		return "", err
	}
	listed := c.Blobs()
	unpacked := int64(len(manifest))
	for _, b := range listed {
		unpacked += b.Size
	}
	if err := errors.Join(
		within(LimitEntries, int64(len(listed))+1, MaxEntries),
		within(LimitUnpackedSize, unpacked, MaxUnpackedSize),
	); err != nil {
		return "", err
	}

	hash := sha256.New()
	var size byteCount
	out := bufio.NewWriterSize(io.MultiWriter(&size, w, hash), sampleSize)
	p := newPacker(out, &size)
	// A manifest that packs too well is stored, or reading would take it for a bomb.
	mayPack := weight <= freeMemory || weight <= memoryLimit(p.packedSize(manifest)/2)
	if err := p.add(manifestName, bytes.NewReader(manifest), int64(len(manifest)), mayPack); err != nil {
		return "", err
	}
	for _, b := range listed {
		if err := p.addBlob(blobs, b); err != nil {
			return "", err
		}
	}
	if err := p.zip.Close(); err != nil {
		return "", err
	}
	if err := out.Flush(); err != nil {
		return "", err
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}

func encodeManifest(c *Card) ([]byte, error) {
	complete := *c
	if complete.Format == 0 {
		complete.Format = Format
	}
	if err := complete.Validate(); err != nil {
		return nil, err
	}
	complete.StartTime = complete.StartTime.UTC()
	if complete.Journey == nil {
		complete.Journey = []Step{}
	}
	if complete.Exchanges == nil {
		complete.Exchanges = []Exchange{}
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(&complete); err != nil {
		return nil, invalid(manifestName, "capture the card again", "%v", err)
	}
	return text.Bytes(), nil
}

// byteCount counts what is written to it, up to the size of the largest card.
type byteCount int64

func (n *byteCount) Write(p []byte) (int, error) {
	*n += byteCount(len(p))
	if err := within(LimitFileSize, int64(*n), MaxFileSize); err != nil {
		return 0, err
	}
	return len(p), nil
}

// packer adds entries to a zip, reusing one compressor and one buffer.
type packer struct {
	zip      *zip.Writer
	deflater *flate.Writer
	sample   *bufio.Reader
	written  *byteCount
	unpacked int64
}

func newPacker(w io.Writer, written *byteCount) *packer {
	deflater, _ := flate.NewWriter(nil, deflateLevel) // fails only on a bad level
	p := &packer{zip: zip.NewWriter(w), deflater: deflater, sample: bufio.NewReaderSize(nil, sampleSize), written: written}
	p.zip.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) {
		deflater.Reset(w)
		return deflater, nil
	})
	return p
}

// packedSize is about what content takes in the zip.
func (p *packer) packedSize(content []byte) int64 {
	var size byteCount
	p.deflater.Reset(&size)
	_, _ = p.deflater.Write(content) // a manifest is far below the size at which size fails
	_ = p.deflater.Close()
	return int64(size)
}

func (p *packer) addBlob(blobs Blobs, b Blob) error {
	if blobs == nil {
		return fmt.Errorf("write the card: it names the body %s, but no bodies were given", b.SHA256)
	}
	content, err := blobs.Open(b)
	if err != nil {
		return fmt.Errorf("write the card: %w", err)
	}
	defer content.Close()
	return p.add(blobFolder+b.SHA256, newVerifier(content, b), b.Size, true)
}

func (p *packer) add(name string, content io.Reader, size int64, mayPack bool) error {
	p.sample.Reset(content)
	sample, err := p.sample.Peek(sampleSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	header := &zip.FileHeader{Name: name, Method: zip.Store, Modified: time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)}
	header.SetMode(0o644)
	// Huge, uniform bodies are stored, or the card would look like a zip bomb.
	p.unpacked += size
	if mayPack && p.unpacked <= unpackedLimit(int64(*p.written))-sampleSize && compresses(sample) {
		header.Method = zip.Deflate
	}
	entry, err := p.zip.CreateHeader(header)
	if err != nil {
		return err
	}
	_, err = io.Copy(entry, p.sample)
	return err
}

// compresses estimates whether deflate would save anything worth its time.
func compresses(sample []byte) bool {
	const shortest = 128
	if len(sample) < shortest {
		return false
	}
	var packed byteCount
	trial := trialDeflaters.Get().(*flate.Writer)
	defer trialDeflaters.Put(trial)
	trial.Reset(&packed)
	_, _ = trial.Write(sample) // a sample is far below the size at which packed fails
	_ = trial.Close()
	return int(packed) < len(sample)*9/10
}

var trialDeflaters = sync.Pool{New: func() any {
	w, _ := flate.NewWriter(nil, flate.BestSpeed)
	return w
}}
