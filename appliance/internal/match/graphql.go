package match

import (
	"regexp"
	"slices"
	"strings"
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

var (
	graphQLToken = regexp.MustCompile(`(?s)#[^\r\n]*|""".*?"""|"(?:[^"\\]|\\.)*"|-?\d[\w.+-]*|\w+|\.\.\.|[^\s,\x{FEFF}]`)
	graphQLStart = regexp.MustCompile(`^(?:\s|#[^\n]*\n)*(?:\{\s*[A-Za-z_.#]|(?:query|mutation|subscription|fragment)\b[^{]*\{)`)
	queryName    = regexp.MustCompile(`^(?i:get|list|fetch|search|find|load|read)[A-Z_]|Query$`)
)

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
	case graphQLStart.MatchString(source):
		op.readDocument(source)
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

// readDocument drops white space, commas and comments, and puts the definitions in one order.
func (op *operation) readDocument(source string) {
	var definitions, tokens []string
	braces, parentheses := 0, 0
	for _, token := range graphQLToken.FindAllString(source, -1) {
		if token[0] == '#' {
			continue
		}
		if len(tokens) == 0 && token == "{" {
			tokens = append(tokens, "query")
		}
		tokens = append(tokens, token)
		switch token {
		case "(":
			parentheses++
		case ")":
			parentheses--
		case "{":
			braces++
		case "}":
			if braces--; braces == 0 && parentheses == 0 {
				op.readDefinition(tokens)
				definitions, tokens = append(definitions, strings.Join(tokens, " ")), nil
			}
		}
	}
	slices.Sort(definitions)
	op.document = strings.Join(append(definitions, tokens...), " ")
}

func (op *operation) readDefinition(tokens []string) {
	kind, name := tokens[0], tokens[1]
	if strings.ContainsAny(name, "{(@") {
		name = ""
	}
	if kind != "fragment" && (op.name == "" || op.name == name) {
		op.name, op.mutation = name, kind == "mutation"
	}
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
