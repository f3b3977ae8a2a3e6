package client

import (
	"context"

	"github.com/reprobox/reprobox/api/client/internal/rest"
	"github.com/reprobox/reprobox/appliance/model"
)

// Notes on a part of a page.
type (
	Annotation        = model.Annotation
	AnnotationQuery   = model.AnnotationQuery
	AnnotationRequest = model.AnnotationRequest
	AnnotationStatus  = model.AnnotationStatus
	AnnotatingRequest = model.AnnotatingRequest
)

// The states of an annotation.
const (
	AnnotationOpen     = model.AnnotationOpen
	AnnotationResolved = model.AnnotationResolved
)

// StartAnnotating returns a link at which a person can draw boxes and write notes.
func (c *Client) StartAnnotating(ctx context.Context, req AnnotatingRequest) (SignIn, error) {
	return decode[SignIn](c.rest.StartAnnotating(ctx, req))
}

// Annotate puts a note on a stage's page or on a run's frame.
func (c *Client) Annotate(ctx context.Context, req AnnotationRequest) (Annotation, error) {
	return decode[Annotation](c.rest.CreateAnnotation(ctx, req))
}

// ListAnnotations returns the annotations that fit a query, newest first.
func (c *Client) ListAnnotations(ctx context.Context, query AnnotationQuery) ([]Annotation, error) {
	list, err := decode[model.AnnotationList](c.rest.ListAnnotations(ctx, &rest.ListAnnotationsParams{
		Card: query.Card, Run: query.Run, Stage: query.Stage, Status: string(query.Status), Wait: query.Wait.String(),
	}))
	return list.Annotations, err
}

// GetAnnotation returns one annotation. Its Frame and Crop are blobs.
func (c *Client) GetAnnotation(ctx context.Context, id string) (Annotation, error) {
	return decode[Annotation](c.rest.GetAnnotation(ctx, id))
}

// ResolveAnnotation marks an annotation as dealt with. The reply may be empty.
func (c *Client) ResolveAnnotation(ctx context.Context, id, reply string) (Annotation, error) {
	return decode[Annotation](c.rest.ResolveAnnotation(ctx, id, model.ResolveRequest{Reply: reply}))
}

// DeleteAnnotation removes an annotation.
func (c *Client) DeleteAnnotation(ctx context.Context, id string) error {
	return discard(c.rest.DeleteAnnotation(ctx, id))
}
