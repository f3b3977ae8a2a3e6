package model

import (
	"time"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

// AnnotationRequest puts a note on what a Stage shows now, or on a Frame of a Run.
type AnnotationRequest struct {
	Stage string `json:"stage,omitempty"`
	Run   string `json:"run,omitempty"`
	// Frame is the name or the hash of one of the run's frames, or the hash of a step's picture.
	Frame string `json:"frame,omitempty"`
	// Step picks among steps that have the same picture; the first of them when absent.
	Step *int `json:"step,omitempty"`
	// Box is in the picture's pixels.
	Box  evidence.Box `json:"box"`
	Note string       `json:"note"`
}

// AnnotationStatus tells whether a note has been dealt with.
type AnnotationStatus string

// The states of an annotation.
const (
	AnnotationOpen     AnnotationStatus = "open"
	AnnotationResolved AnnotationStatus = "resolved"
)

// Annotation is a person's note on one part of a page.
type Annotation struct {
	ID     string           `json:"id"`
	Status AnnotationStatus `json:"status"`
	// Note is as it was written.
	Note  string `json:"note"`
	Card  string `json:"card,omitempty"`
	Run   string `json:"run,omitempty"`
	Stage string `json:"stage,omitempty"`
	// Step is the last step that had been played.
	Step int          `json:"step"`
	URL  string       `json:"url,omitempty"`
	Box  evidence.Box `json:"box"`
	// Element is what lies under the box. Where that cannot be known, NoElement says why.
	Element   *AnnotatedElement `json:"element,omitempty"`
	NoElement string            `json:"no_element,omitempty"`
	// Frame and Crop are the hashes of two PNG blobs: the whole picture, of Width by Height, and the box.
	Frame      string    `json:"frame"`
	Crop       string    `json:"crop"`
	Width      int       `json:"width"`
	Height     int       `json:"height"`
	CreatedAt  time.Time `json:"created_at"`
	ResolvedAt time.Time `json:"resolved_at,omitzero"`
	// Reply says what was done about the note.
	Reply string `json:"reply,omitempty"`
}

// AnnotatedElement is an element as a step would name it. Its text comes from the page.
type AnnotatedElement struct {
	Element card.Element `json:"element"`
	CSS     string       `json:"css"`
	// Frame is the selector of the iframe that holds it, and Tab its page's number.
	Frame string       `json:"frame,omitempty"`
	Tab   int          `json:"tab,omitempty"`
	Role  string       `json:"role,omitempty"`
	Name  string       `json:"name,omitempty"`
	Text  string       `json:"text,omitempty"`
	Box   evidence.Box `json:"box"`
}

// AnnotationList holds annotations, newest first.
type AnnotationList struct {
	Annotations []Annotation `json:"annotations"`
}

// AnnotationQuery selects annotations. Its zero value selects all.
type AnnotationQuery struct {
	// Card selects the notes on every revision of a card.
	Card, Run, Stage string
	Status           AnnotationStatus
	// Wait is how long to wait for one that fits, while there is none.
	Wait time.Duration
}

// ResolveRequest closes an annotation.
type ResolveRequest struct {
	Reply string `json:"reply,omitempty"`
}

// AnnotatingRequest names what a person is asked to annotate: a Stage, a Run or a Card.
type AnnotatingRequest struct {
	Stage string `json:"stage,omitempty"`
	Run   string `json:"run,omitempty"`
	Card  string `json:"card,omitempty"`
}
