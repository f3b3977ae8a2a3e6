package mcp

import (
	"context"
	"net/url"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/mcp/internal/brief"
	"github.com/reprobox/reprobox/mcp/internal/fault"
)

const (
	cardsURI = "reprobox://cards/"
	runsURI  = "reprobox://runs/"
	jsonType = "application/json"
)

func (s *server) addResources() {
	for _, template := range []*sdk.ResourceTemplate{
		{Name: "card", URITemplate: cardsURI + "{id}", MIMEType: jsonType, Description: "A card's bug, steps and checks"},
		{Name: "run", URITemplate: runsURI + "{id}", MIMEType: jsonType, Description: "A run's status, checks, errors and misses"},
		{Name: "frame", URITemplate: runsURI + "{id}/frames/{name}", MIMEType: "image/png", Description: "A run's frame, by name or SHA-256"},
	} {
		s.sdk.AddResourceTemplate(template, s.readResource)
	}
}

func (s *server) readResource(ctx context.Context, req *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
	c := s.newCall(ctx, req)
	contents := &sdk.ResourceContents{}
	err := c.connect()
	if err == nil {
		err = c.read(req.Params.URI, contents)
	}
	if err == nil {
		return &sdk.ReadResourceResult{Contents: []*sdk.ResourceContents{contents}}, nil
	}
	if code := fault.Of(err).Code; strings.HasSuffix(code, fault.NotFound) || code == fault.BadArguments {
		return nil, sdk.ResourceNotFoundError(req.Params.URI)
	}
	return nil, protocolError(err)
}

func protocolError(err error) error {
	data, _ := brief.JSON(fault.Of(err)) // It holds only text.
	return &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: err.Error(), Data: data}
}

func (c *call) read(uri string, contents *sdk.ResourceContents) (err error) {
	var value any
	id, frame, isFrame := strings.Cut(strings.TrimPrefix(uri, runsURI), "/frames/")
	switch card, isCard := strings.CutPrefix(uri, cardsURI); {
	case isCard && !cardID.MatchString(card):
		return fault.New(fault.CardNotFound, "that is not a card's id")
	case isCard:
		inspection, err := c.cardByID(card)
		if err != nil {
			return err
		}
		value = brief.CardOf(inspection, 0)
	case isFrame:
		if frame, err = url.PathUnescape(frame); err == nil {
			contents.Blob, err = c.frame(id, frame)
		}
		return err
	default:
		run, err := c.runByID(id)
		if err != nil {
			return err
		}
		value = c.summarize(brief.Run{}, run)
	}
	object, err := encode(value, true)
	contents.Text = string(object)
	return err
}

// withResourceList lists the library, which the SDK's fixed list cannot hold:
// the cards page by page, and with the first page the newest runs.
func (s *server) withResourceList(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
		asked, isList := req.(*sdk.ListResourcesRequest)
		if !isList {
			return next(ctx, method, req)
		}
		var cursor string
		if asked.Params != nil {
			cursor, asked.Params.Cursor = asked.Params.Cursor, ""
		}
		res, err := next(ctx, method, req)
		if err != nil {
			return res, err
		}
		if err := s.newCall(ctx, req).listResources(cursor, res.(*sdk.ListResourcesResult)); err != nil {
			return nil, protocolError(err)
		}
		return res, nil
	}
}

func (c *call) listResources(cursor string, list *sdk.ListResourcesResult) error {
	if err := c.connect(); err != nil {
		return err
	}
	cards, err := c.cardPage("", cursor)
	if err != nil {
		return err
	}
	list.NextCursor = cards.Next
	for _, card := range cards.Cards {
		list.Resources = append(list.Resources, &sdk.Resource{URI: cardsURI + card.ID, Name: "card " + brief.Clip(card.Name, 80), MIMEType: jsonType})
	}
	if cursor != "" || c.task != nil {
		return nil
	}
	runs, err := c.api.ListRuns(c.ctx, client.RunQuery{Page: client.Page{Limit: listLength}})
	for _, run := range runs.Runs {
		name := "run of " + brief.Clip(run.Name, 80) + ", " + string(run.Status)
		list.Resources = append(list.Resources, &sdk.Resource{URI: runsURI + run.ID, Name: name, MIMEType: jsonType})
	}
	return err
}
