package client

import (
	"crypto/sha256"
	"encoding/hex"
	"io"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/scratch"
)

// maxPreview stops a link that never ends from filling the disk.
const maxPreview = 4 << 30

// Preview is a card file that was read on this machine and sent nowhere.
type Preview struct {
	// Inspection's ID is the SHA-256 of the file.
	Inspection
	file *scratch.File
}

// PreviewCard verifies a card file and keeps a private copy, so that what is
// uploaded later is what was looked at. The caller closes the preview.
func PreviewCard(content io.Reader) (_ *Preview, err error) {
	file, err := scratch.NewFile("preview")
	if err != nil {
		return nil, err
	}
	p := &Preview{file: file}
	defer func() {
		if err != nil {
			p.Close()
		}
	}()
	hash := sha256.New()
	size, err := io.Copy(io.MultiWriter(file, hash), io.LimitReader(content, maxPreview))
	if err != nil {
		return nil, err
	}
	read, err := card.Read(file, size)
	if err != nil {
		return nil, &InputError{err}
	}
	c := read.Card
	p.Inspection = Inspection{
		CardSummary: CardSummary{
			ID: hex.EncodeToString(hash.Sum(nil)), Lineage: c.Lineage, Parent: c.Parent, Change: c.Change, Name: c.Name, URL: c.URL,
			Bug: c.Bug, Source: c.Source, Steps: len(c.Journey), Exchanges: len(c.Exchanges), Level: c.Support().Level, Size: size,
		},
		Origin: c.Origin, Environment: c.Environment, StartTime: c.StartTime, Support: c.Support(), Journey: c.Journey,
		Outcomes: c.Outcomes, HasPositiveCheck: c.HasPositiveCheck(), HasState: c.Final != nil, MCP: c.MCP,
		Remaps: c.Remaps, Console: c.Console, Redactions: c.Redactions, Picture: c.Picture,
	}
	for _, step := range c.Journey {
		if step.Action == card.Expect {
			p.Checks++
		}
	}
	return p, nil
}

// Content reads the file from its start.
func (p *Preview) Content() io.Reader { return io.NewSectionReader(p.file, 0, p.Size) }

// Close deletes the copy.
func (p *Preview) Close() { _ = p.file.Close() }
