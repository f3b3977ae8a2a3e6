package redact

import (
	"encoding/csv"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

var yamlOpening = regexp.MustCompile(`^(\s*#.*\n)*\s*(---|(- )?[\w.-]+:)\s`)

// yaml finds what the lines of a YAML file do not show one by one: lists, maps and blocks.
func (f *finder) yaml(text string, o origin) {
	const largest = 1 << 20
	if len(text) > largest || !strings.Contains(text, "\n") || !yamlOpening.MatchString(text) {
		return
	}
	o.sent, o.reader = false, nil
	for documents := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if documents.Decode(&document) != nil {
			return
		}
		f.json("", asJSON(&document), o)
	}
}

// asJSON keeps every scalar as it was written, and follows no alias.
func asJSON(node *yaml.Node) any {
	switch node.Kind {
	case yaml.ScalarNode:
		if node.Style == 0 && expression.MatchString(node.Value) && !isOpaque(node.Value) {
			return nil
		}
		return strings.TrimSuffix(node.Value, "\n")
	case yaml.MappingNode:
		members := map[string]any{}
		for pair := range slices.Chunk(node.Content, 2) {
			members[pair[0].Value] = asJSON(pair[1])
		}
		return members
	}
	items := make([]any, len(node.Content))
	for i, item := range node.Content {
		items[i] = asJSON(item)
	}
	return items
}

func isColumnName(name string) bool {
	return len(name) <= 64 && !strings.ContainsFunc(name, func(c rune) bool {
		return !unicode.IsLetter(c) && !isDigit(c) && !strings.ContainsRune(" _.()/#-", c)
	})
}

// table finds the secrets in CSV, by the names of its columns or beside a name in a row.
func (f *finder) table(text string, o origin) {
	head, _, hasRows := strings.Cut(text, "\n")
	at := strings.IndexAny(head, ",;\t")
	if !hasRows || at < 0 {
		return
	}
	rows := csv.NewReader(strings.NewReader(text))
	rows.Comma, rows.LazyQuotes, rows.TrimLeadingSpace = rune(head[at]), true, head[at] != '\t'
	rows.FieldsPerRecord = -1
	columns, err := rows.Read()
	if err != nil || slices.ContainsFunc(columns, func(name string) bool { return !isColumnName(name) }) {
		return
	}
	for row, err := rows.Read(); err == nil && len(row) == len(columns); row, err = rows.Read() {
		for i, value := range row {
			f.field(columns[i], value, origin{depth: o.depth, account: true})
			// Only its column shows that a short value is a secret, and a row does not name the column.
			if e := f.byValue[value]; e != nil && e.reach == whereNamed && f.namesSecret(columns[i]) && len(value) >= 4 && !commonPasswords[value] {
				e.reach = asWord
			}
		}
		if len(row) > 1 {
			f.pair(row[0], row[1], origin{depth: o.depth})
		}
	}
}
