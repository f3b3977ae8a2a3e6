package variant

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/getkin/kin-openapi/openapi3"

	"github.com/reprobox/reprobox/internal/weburl"
)

// Contract is what an API says that it may answer.
type Contract struct{ spec *openapi3.T }

// ParseContract reads an OpenAPI 3 document. It follows no reference to a file or a URL.
func ParseContract(text string) (*Contract, error) {
	spec, err := openapi3.NewLoader().LoadFromData([]byte(text))
	switch {
	case err != nil:
		return nil, fmt.Errorf("the OpenAPI document cannot be read: %w; give one JSON or YAML file with its references bundled", err)
	case !strings.HasPrefix(spec.OpenAPI, "3."):
		return nil, errors.New(`the document is not OpenAPI 3: it lacks "openapi": "3.x"; convert a Swagger 2 file first`)
	case spec.Paths == nil || spec.Paths.Len() == 0:
		return nil, errors.New("the OpenAPI document has no paths; give the file that describes the card's API")
	}
	return &Contract{spec}, nil
}

// schema is the contract for one recorded answer. A nil schema allows everything.
type schema struct {
	*openapi3.Schema
	recorded []byte
	// faults are those of the recorded answer, which no variant is blamed for.
	faults map[string]bool
}

// schemaFor also returns a note when the contract and the card disagree.
func (c *Contract) schemaFor(l load, document any) (*schema, string) {
	if c == nil {
		return nil, ""
	}
	found := c.find(l)
	if found == nil {
		return nil, fmt.Sprintf("the OpenAPI document gives no schema for the answer of %s, so its data variants are inferred", l.endpoint)
	}
	s := &schema{Schema: found}
	s.recorded, _ = json.Marshal(document) // It came from JSON.
	if s.faults = s.check(s.recorded); len(s.faults) > 0 {
		return s, fmt.Sprintf("the recorded answer of %s is itself outside the OpenAPI document, at %s", l.endpoint, slices.Min(slices.Collect(maps.Keys(s.faults))))
	}
	return s, ""
}

var pathParameter = regexp.MustCompile(`\\\{[^/]*?\\\}`)

// find takes the path that fits the end of the URL's with the most literal text:
// the server's own prefix is rarely that of a dev proxy.
func (c *Contract) find(l load) *openapi3.Schema {
	u, err := weburl.Parse(l.url)
	if err != nil {
		return nil
	}
	var best *openapi3.Operation
	longest := -1
	for _, template := range c.spec.Paths.InMatchingOrder() {
		item, quoted := c.spec.Paths.Value(template), regexp.QuoteMeta(strings.TrimSuffix(template, "/"))
		if item == nil {
			continue
		}
		operation, literal := item.Operations()[l.exchange.Request.Method], len(pathParameter.ReplaceAllString(quoted, ""))
		expression := pathParameter.ReplaceAllString(quoted, "[^/]+") + "/?$"
		if literal <= 1 {
			expression = "^" + expression
		}
		if fits, _ := regexp.MatchString(expression, u.Path); fits && operation != nil && literal > longest {
			best, longest = operation, literal
		}
	}
	if best == nil || best.Responses == nil {
		return nil
	}
	response := best.Responses.Status(l.status)
	if response == nil {
		response = best.Responses.Default()
	}
	if response == nil || response.Value == nil {
		return nil
	}
	for _, mediaType := range slices.Sorted(maps.Keys(response.Value.Content)) {
		if media := response.Value.Content[mediaType]; (strings.Contains(mediaType, "json") || mediaType == "*/*") && media != nil && media.Schema != nil {
			return media.Schema.Value
		}
	}
	return nil
}

var itemNumber = regexp.MustCompile(`/\d+\b`)

// check returns the places at which a document breaks the schema, each with the rule.
func (s *schema) check(data []byte) map[string]bool {
	var document any
	_ = json.Unmarshal(data, &document) // It came from JSON.
	faults := map[string]bool{}
	for pending := []error{s.VisitJSON(document, openapi3.MultiErrors(), openapi3.VisitAsResponse())}; len(pending) > 0; pending = pending[1:] {
		switch err := pending[0].(type) { //nolint:errorlint // The cause inside a SchemaError is not a further fault.
		case nil:
		case openapi3.MultiError:
			pending = append(pending, err...)
		case *openapi3.SchemaError:
			faults[itemNumber.ReplaceAllString("/"+strings.Join(err.JSONPointer(), "/"), "/*")+" ("+err.SchemaField+")"] = true
		default:
			faults[err.Error()] = true
		}
	}
	return faults
}

func (s *schema) allows(patch json.RawMessage) bool {
	if s == nil {
		return true
	}
	operations, err := jsonpatch.DecodePatch(patch)
	if err != nil {
		return false
	}
	changed, err := operations.Apply(s.recorded)
	if err != nil {
		return false
	}
	for fault := range s.check(changed) {
		if !s.faults[fault] {
			return false
		}
	}
	return true
}

// bounds are the most items and characters that a field may have.
type bounds struct{ items, length int }

// boundsAt also tells whether the schema speaks of the field at all.
func (s *schema) boundsAt(path []string) (within bounds, described bool) {
	within = bounds{math.MaxInt32, math.MaxInt32}
	if s == nil {
		return within, false
	}
	level := withParts(nil, s.Schema)
	for _, key := range path {
		var next []*openapi3.Schema
		for _, parent := range level {
			child := parent.Properties[key]
			if key == eachItem {
				child = parent.Items
			} else if child == nil {
				child = parent.AdditionalProperties.Schema
			}
			if child != nil {
				next = withParts(next, child.Value)
			}
		}
		level = next
	}
	for _, part := range level {
		if part.MaxItems != nil {
			within.items = int(min(uint64(within.items), *part.MaxItems))
		}
		if part.MaxLength != nil {
			within.length = int(min(uint64(within.length), *part.MaxLength))
		}
	}
	return within, len(level) > 0
}

// withParts appends a schema and those that it is composed of.
func withParts(all []*openapi3.Schema, s *openapi3.Schema) []*openapi3.Schema {
	if s == nil || slices.Contains(all, s) {
		return all
	}
	all = append(all, s)
	for _, part := range slices.Concat(s.AllOf, s.AnyOf, s.OneOf) {
		all = withParts(all, part.Value)
	}
	return all
}
