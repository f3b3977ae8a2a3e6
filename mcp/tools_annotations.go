package mcp

import (
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/mcp/internal/brief"
	"github.com/reprobox/reprobox/mcp/internal/fault"
)

// annotated names what notes are on.
type annotated struct {
	Stage string `json:"stage,omitempty"`
	Run   string `json:"run,omitempty"`
	Card  string `json:"card,omitempty"`
}

// resolve checks what is named, and turns the card into its id.
func (on *annotated) resolve(c *call) error {
	if on.Run != "" {
		if _, err := c.runByID(on.Run); err != nil {
			return err
		}
	}
	if on.Card == "" {
		return nil
	}
	card, err := c.knownCard(on.Card)
	on.Card = card.ID
	return err
}

type annotatingResult struct {
	URL  string `json:"url"`
	Next string `json:"next"`
}

var startAnnotating = define(tool{
	name: "start_annotating", effect: adds, operations: []string{"startAnnotating"},
	description: "Get the address of a page where the user can draw boxes on a stage, a run or a card, and write notes for you. Needs `reprobox serve`.",
}, func(c *call, in annotated) (out annotatingResult, err error) {
	if err := in.resolve(c); err != nil {
		return out, err
	}
	start := func(*stage) (client.SignIn, error) {
		return c.api.StartAnnotating(c.ctx, client.AnnotatingRequest(in))
	}
	var link client.SignIn
	if in.Stage != "" {
		link, err = onStage(c, in.Stage, start)
	} else {
		link, err = start(nil)
	}
	if err != nil {
		return out, err
	}
	// The link itself would sign its holder in with the token, so the agent gets only the page that it leads to.
	address, ticket, _ := strings.Cut(link.URL, "/signin/")
	rest, err := url.Parse("/" + ticket)
	if err != nil {
		return out, fault.New(fault.Internal, "the appliance's link cannot be read")
	}
	return annotatingResult{address + rest.Query().Get("next"), "Give the user this address, then call list_annotations with wait_s."}, nil
})

type listAnnotationsInput struct {
	annotated
	Status client.AnnotationStatus `json:"status,omitempty" enum:"open,resolved"`
	WaitS  int                     `json:"wait_s,omitempty" min:"0" max:"300" jsonschema:"While there is none, wait this long for one"`
	paging
}

type annotationLine struct {
	ID      string                  `json:"id"`
	Status  client.AnnotationStatus `json:"status"`
	Note    string                  `json:"note"`
	Element string                  `json:"element,omitempty"`
	Card    string                  `json:"card,omitempty"`
	Step    int                     `json:"step"`
}

var listAnnotations = define(tool{
	name: "list_annotations", effect: reads, pageText: true, operations: []string{"listAnnotations"},
	description: "List people's notes on pages, newest first.",
}, func(c *call, in listAnnotationsInput) (page brief.Page[annotationLine], err error) {
	if err := in.resolve(c); err != nil {
		return page, err
	}
	if in.WaitS > 0 {
		c.progress.say("Waiting for a note")
	}
	notes, err := c.api.ListAnnotations(c.ctx, client.AnnotationQuery{
		Card: in.Card, Run: in.Run, Stage: in.Stage, Status: in.Status, Wait: time.Duration(in.WaitS) * time.Second,
	})
	notes = brief.Keep(notes, func(a client.Annotation) bool { return c.allowAnnotation(a) == nil })
	return brief.PageOf(brief.Each(notes, func(a client.Annotation) annotationLine {
		line := annotationLine{ID: a.ID, Status: a.Status, Note: brief.Clip(a.Note, 300), Card: a.Card, Step: a.Step}
		if a.Element != nil {
			line.Element = brief.Clip(strings.TrimSpace(fmt.Sprint(a.Element.CSS, " ", a.Element.Name)), 150)
		}
		return line
	}), in.Offset), err
})

func (c *call) allowAnnotation(a client.Annotation) error {
	if c.task == nil || a.Card == "" {
		return c.task.allowURL(a.URL)
	}
	_, err := c.cardByID(a.Card)
	return err
}

type annotationArgument struct {
	Annotation string `json:"annotation"`
}

func (c *call) annotation(id string) (client.Annotation, error) {
	if err := checkID("annotation", id); err != nil {
		return client.Annotation{}, err
	}
	a, err := c.api.GetAnnotation(c.ctx, id)
	if err == nil {
		err = c.allowAnnotation(a)
	}
	return a, err
}

type readAnnotationInput struct {
	annotationArgument
	FullFrame bool `json:"full_frame,omitempty" jsonschema:"Also the whole picture"`
}

var readAnnotation = define(tool{
	name: "read_annotation", effect: reads, pageText: true, operations: []string{"getAnnotation", "getBlob"},
	description: "Read a note as it was written, with the element under its box and a PNG of the box.",
}, func(c *call, in readAnnotationInput) (client.Annotation, error) {
	a, err := c.annotation(in.Annotation)
	if err == nil {
		_, err = c.show(readAll(c.api.Blob(c.ctx, a.Crop)))
	}
	if err == nil && in.FullFrame {
		_, err = c.show(readAll(c.api.Blob(c.ctx, a.Frame)))
	}
	return a, err
})

type resolveAnnotationInput struct {
	annotationArgument
	Reply string `json:"reply,omitempty" jsonschema:"What you did about it"`
}

type resolvedResult struct {
	ID     string                  `json:"id"`
	Status client.AnnotationStatus `json:"status"`
}

var resolveAnnotation = define(tool{
	name: "resolve_annotation", effect: destroys, operations: []string{"resolveAnnotation"},
	description: "Mark a note as dealt with.",
}, func(c *call, in resolveAnnotationInput) (resolvedResult, error) {
	a, err := c.annotation(in.Annotation)
	if err == nil {
		a, err = c.api.ResolveAnnotation(c.ctx, a.ID, in.Reply)
	}
	return resolvedResult{a.ID, a.Status}, err
})
