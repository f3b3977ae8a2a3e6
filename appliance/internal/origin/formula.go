package origin

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// formula is a way in which pages often make a number: a field, or a sum of fields or of their products.
type formula struct {
	terms [][]*Field
	name  string
}

func (f formula) fields() []*Field { return slices.Concat(f.terms...) }

func (f formula) under(c change) (sum float64) {
	for _, term := range f.terms {
		product := 1.0
		for _, field := range term {
			factor, _ := number(c.of(field))
			product *= factor
		}
		sum += product
	}
	return sum
}

// row is a list or an object in an answer.
type row struct {
	answer  *Answer
	pointer string
}

func rowOf(f *Field) row { return row{f.Answer, itemOf(f.Pointer)} }

// mostColumns bounds the products of a wide table.
const mostColumns = 12

// formulasOf lists those that fields can make.
func formulasOf(fields []*Field) (formulas []formula) {
	var numbers []*Field
	for _, f := range fields {
		if _, is := number(f.Value); is {
			formulas = append(formulas, formula{[][]*Field{{f}}, f.Pointer})
			if !f.IsList() && !f.Steering {
				numbers = append(numbers, f)
			}
		}
	}
	// A table's rows are the items of one list, the answers of one endpoint, or one object alone.
	for _, table := range groupBy(numbers, func(f *Field) row { return row{f.Answer, listOf(f.Pointer)} }) {
		if listOf(table[0].Pointer) != "-" {
			formulas = append(formulas, sums(table)...)
		}
	}
	for _, table := range groupBy(numbers, func(f *Field) string { return f.endpoint() }) {
		if slices.ContainsFunc(table, func(f *Field) bool { return f.Answer != table[0].Answer }) {
			formulas = append(formulas, sums(table)...)
		}
	}
	parent := func(f *Field) row { return row{f.Answer, f.Pointer[:max(0, strings.LastIndex(f.Pointer, "/"))]} }
	for _, object := range groupBy(numbers, parent) {
		object = object[:min(len(object), mostColumns)]
		for i, a := range object {
			for _, b := range object[:i] {
				formulas = append(formulas, formula{[][]*Field{{b, a}}, b.Pointer + " × " + a.Pointer})
			}
		}
	}
	return formulas
}

// itemOf is the innermost item of a list that holds a pointer, and listOf that list, or "-".
func itemOf(pointer string) string {
	if all := index.FindAllStringIndex(pointer, -1); all != nil {
		return pointer[:all[len(all)-1][1]]
	}
	return ""
}

func listOf(pointer string) string {
	if item := itemOf(pointer); item != "" {
		return item[:strings.LastIndex(item, "/")]
	}
	return "-"
}

// sums are those of each column of a table, and of the products of each two.
func sums(table []*Field) (formulas []formula) {
	columns := slices.DeleteFunc(groupBy(table, (*Field).column), func(column []*Field) bool { return len(column) < 2 })
	for i, column := range columns {
		sum := formula{name: "sum of " + column[0].column()}
		for _, f := range column {
			sum.terms = append(sum.terms, []*Field{f})
		}
		formulas = append(formulas, sum)
		for _, other := range columns[:min(i, mostColumns)] {
			if rows := groupBy(slices.Concat(other, column), rowOf); len(rows) == len(column) && len(rows) == len(other) {
				formulas = append(formulas, formula{rows, "sum of " + other[0].column() + " × " + column[0].column()})
			}
		}
	}
	return formulas
}

// figure is a number in a text, in each way that it can be read: 1,234 has decimals in Germany.
type figure []reading

// reading is a value without its sign, and its last digit's worth.
type reading struct{ value, unit float64 }

var digits = regexp.MustCompile(`\d+(?:[.,'’\x{a0}\x{202f}]\d+)*`)

func figuresOf(text string) (figures []figure) {
	for _, written := range digits.FindAllString(text, -1) {
		var f figure
		for _, point := range []string{".", ","} {
			whole, decimals, _ := strings.Cut(written, point)
			groups := strings.FieldsFunc(whole, func(r rune) bool { return !unicode.IsDigit(r) })
			value, err := strconv.ParseFloat(strings.Join(groups, "")+"."+decimals, 64)
			if err == nil && (len(groups) == 1 || len(groups[len(groups)-1]) == 3) {
				f = append(f, reading{value, math.Pow10(-len(decimals))})
			}
		}
		figures = append(figures, f)
	}
	return figures
}

// scales turn cents into money, and a share into percent.
var scales = []float64{1, 0.01, 100}

// shows reports whether a value rounds to the reading.
func (r reading) shows(value float64) bool { return math.Abs(math.Abs(value)-r.value) <= r.unit*0.5001 }

// shows allows for rounding only in a figure of three digits or more, or too many values would pass.
func (f figure) shows(value, scale float64) bool {
	return slices.ContainsFunc(f, func(r reading) bool {
		exact := r.shows(value*scale+0.49*r.unit) && r.shows(value*scale-0.49*r.unit)
		return exact && (scale == 1 || r.value != 0) || r.shows(value*scale) && r.value >= 100*r.unit
	})
}

func (f formula) shownIn(figures []figure) bool {
	value := f.under(nil)
	return slices.ContainsFunc(scales, func(scale float64) bool {
		return slices.ContainsFunc(figures, func(shown figure) bool { return shown.shows(value, scale) })
	})
}

// follows reports whether a figure went from the formula's old value to its new one.
func (f formula) follows(before, after figure, c change) bool {
	old, fresh := f.under(nil), f.under(c)
	return slices.ContainsFunc(scales, func(scale float64) bool { return before.shows(old, scale) && after.shows(fresh, scale) })
}

// moves reports whether a figure moved as the formula did: by as much, or in proportion, as with shipping or a tax.
func (f formula) moves(before, after figure, c change) bool {
	old, fresh := f.under(nil), f.under(c)
	for _, b := range before {
		for _, a := range after {
			if a.unit != b.unit || a.value == b.value {
				continue
			}
			for _, scale := range scales {
				if by := math.Abs(fresh-old) * scale; by >= 2*a.unit && math.Abs(math.Abs(a.value-b.value)-by) < a.unit*0.75 {
					return true
				}
			}
			if ratio := fresh / old; old != 0 && b.value >= 200*b.unit && math.Abs(b.value*ratio-a.value) <= a.unit*(1+ratio)/2 {
				return true
			}
		}
	}
	return false
}

// quotes reports whether text has a string as whole words, in any case.
func quotes(text, value string) bool {
	text, value = strings.ToLower(text), strings.ToLower(strings.Join(strings.Fields(value), " "))
	inWord := func(r rune, _ int) bool { return r < 0x2e80 && (unicode.IsLetter(r) || unicode.IsDigit(r)) }
	for at := 0; value != ""; at++ {
		found := strings.Index(text[at:], value)
		if found < 0 {
			break
		}
		if at += found; !inWord(utf8.DecodeLastRuneInString(text[:at])) && !inWord(utf8.DecodeRuneInString(text[at+len(value):])) {
			return true
		}
	}
	return false
}

// Suspect is fields whose values would explain part of a text.
type Suspect struct {
	Fields []*Field
	// Name is a pointer, or words such as "sum of /items/*/price".
	Name string
}

// Suspects lists those among fields, in their order.
func Suspects(text string, fields []*Field) (suspects []Suspect) {
	for _, f := range fields {
		value, isString := f.Value.(string)
		if _, isNumber := number(f.Value); isString && !isNumber && quotes(text, value) {
			suspects = append(suspects, Suspect{[]*Field{f}, f.Pointer})
		}
	}
	if figures := figuresOf(text); len(figures) > 0 {
		for _, f := range formulasOf(fields) {
			if f.shownIn(figures) && !f.isTrivial() {
				suspects = append(suspects, Suspect{f.fields(), f.name})
			}
		}
	}
	return suspects
}

// isTrivial holds for a product that is 0, which would explain any 0.
func (f formula) isTrivial() bool {
	return len(f.terms) == 1 && len(f.terms[0]) > 1 && f.under(nil) == 0
}
