package match

import (
	"regexp"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/formatter"
	"github.com/vektah/gqlparser/v2/parser"
)

// operation is one GraphQL operation, however it travelled.
type operation struct {
	name     string
	document string
	// hash names a persisted document.
	hash     string
	mutation bool
	// rest holds the variables and whatever else was sent.
	rest object
}

var queryName = regexp.MustCompile(`^(?i:get|list|fetch|search|find|load|read)[A-Z_]|Query$`)

// parseOperation reads a JSON value as an operation. isGet tells that a persisted one is no mutation.
func parseOperation(doc any, isGet bool) (operation, bool) {
	members, _ := doc.(object)
	source, _ := members.get("query").(string)
	extensions, _ := members.get("extensions").(object)
	persisted, _ := extensions.get("persistedQuery").(object)

	var op operation
	op.name, _ = members.get("operationName").(string)
	op.hash, _ = persisted.get("sha256Hash").(string)
	switch {
	case op.readDocument(source):
	case op.hash != "" || op.name != "" && members.get("query") == nil:
		op.mutation = !isGet && !queryName.MatchString(op.name)
	default:
		return operation{}, false
	}
	for _, m := range members {
		if m.name == "extensions" && extensions != nil {
			m.value = slices.DeleteFunc(slices.Clone(extensions), func(e member) bool {
				return e.name == "persistedQuery" || e.name == "clientLibrary"
			})
		}
		inner, isObject := m.value.(object)
		if m.name != "query" && m.name != "operationName" && m.value != nil && (!isObject || len(inner) > 0) {
			op.rest = append(op.rest, m)
		}
	}
	return op, true
}

// mostTokens bounds the recursion of the parser. A longer document is compared as text.
const mostTokens = 100_000

// readDocument spells a document in one way, with its definitions in one order. It reports false for other text.
func (op *operation) readDocument(source string) bool {
	doc, err := parser.ParseQueryWithTokenLimit(&ast.Source{Input: source}, mostTokens)
	if err != nil || len(doc.Operations) == 0 {
		return false
	}
	if chosen := doc.Operations.ForName(op.name); chosen != nil {
		op.name, op.mutation = chosen.Name, chosen.Operation == ast.Mutation
	}
	slices.SortFunc(doc.Operations, func(a, b *ast.OperationDefinition) int { return strings.Compare(a.Name, b.Name) })
	slices.SortFunc(doc.Fragments, func(a, b *ast.FragmentDefinition) int { return strings.Compare(a.Name, b.Name) })
	var text strings.Builder
	formatter.NewFormatter(&text, formatter.WithIndent("")).FormatQueryDocument(doc)
	op.document = strings.TrimSpace(strings.ReplaceAll(text.String(), "\n", " "))
	return true
}

func (f *flattener) operation(op operation) {
	f.add("operation", op.name)
	if op.document != "" {
		f.add("operation document", op.document)
	} else {
		f.add("operation hash", op.hash)
	}
	for _, m := range op.rest {
		f.json(quoteName(m.name), m.value)
	}
}

// operationInQuery reads an operation sent by GET, and returns the other pairs.
func operationInQuery(pairs []pair) (op operation, others []pair, ok bool) {
	var members object
	for _, p := range pairs {
		switch p.name {
		case "query", "operationName":
			members = append(members, member{p.name, p.value})
		case "variables", "extensions":
			doc, isJSON := parseJSON(p.value)
			if !isJSON && p.value != "" && p.value != "null" {
				doc = p.value
			}
			members = append(members, member{p.name, doc})
		default:
			others = append(others, p)
		}
	}
	op, ok = parseOperation(members, true)
	return op, others, ok
}

// operationsInBody reads one operation or a batch of them.
func operationsInBody(doc any) (ops []operation, batch bool) {
	items, batch := doc.([]any)
	if !batch {
		items = []any{doc}
	}
	for _, item := range items {
		op, ok := parseOperation(item, false)
		if !ok {
			return nil, false
		}
		ops = append(ops, op)
	}
	return ops, batch && len(ops) > 0
}
