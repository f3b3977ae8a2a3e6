package schema

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
)

type item struct {
	Name  string  `json:"name"`
	Price float64 `json:"price,omitempty"`
}

type order struct {
	Card  string            `json:"card" jsonschema:"Which card"`
	Part  string            `json:"part,omitempty" enum:"steps,checks"`
	Kinds []string          `json:"kinds,omitempty" enum:"data,order"`
	Step  *int              `json:"step,omitempty" min:"0" max:"9"`
	Items []item            `json:"items,omitempty" min:"1" max:"2"`
	Notes map[string]string `json:"notes,omitempty"`
}

func TestASchemaFollowsTheTagsAndHasNoNulls(t *testing.T) {
	got, err := json.Marshal(For[order]())
	if err != nil {
		t.Fatal(err)
	}
	for _, part := range []string{`"Which card"`, `"required":["card"]`, `"enum":["steps","checks"]`, `"enum":["data","order"]`, `"minimum":0`, `"maximum":9`, `"minItems":1`, `"maxItems":2`} {
		if !strings.Contains(string(got), part) {
			t.Errorf("%s lacks %s", got, part)
		}
	}
	if strings.Contains(string(got), "null") || strings.Contains(string(got), `"additionalProperties":false`) {
		t.Errorf("%s is not simplified", got)
	}
}

func TestDecodeReadsWhatFits(t *testing.T) {
	var got order
	err := Decode(For[order](), []byte(`{"card":"c","part":null,"step":0,"items":[{"name":"tea","price":3}],"notes":{"any":"x"}}`), &got)
	if want := (order{Card: "c", Step: new(0), Items: []item{{"tea", 3}}, Notes: map[string]string{"any": "x"}}); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	for _, nothing := range []string{"", " ", "null", "{}"} {
		if err := Decode(For[struct{}](), []byte(nothing), &struct{}{}); err != nil {
			t.Errorf("%q gave %v", nothing, err)
		}
	}
}

func TestDecodeNamesThePlaceAndNeverTheValue(t *testing.T) {
	for arguments, want := range map[string]string{
		``:                                       "card is missing",
		`{"card":""}`:                            "card is missing",
		`{"card":`:                               "the arguments are not JSON",
		`["hunter2"]`:                            "the arguments must be of type object, not array",
		`{"card":"c","crad":"hunter2"}`:          "crad is unknown; the fields are [card part kinds step items notes]",
		`{"card":"c","part":"hunter2"}`:          "part must be one of [steps checks]",
		`{"card":"c","kinds":["hunter2"]}`:       "kinds[0] must be one of [data order]",
		`{"card":"c","step":"hunter2"}`:          "step must be of type integer, not string",
		`{"card":"c","step":1.5}`:                "step must be of type integer, not number",
		`{"card":"c","step":-1}`:                 "step must be at least 0",
		`{"card":"c","step":10}`:                 "step must be at most 9",
		`{"card":"c","items":[]}`:                "items must have at least 1 entries",
		`{"card":"c","items":[{},{},{}]}`:        "items must have at most 2 entries, not 3",
		`{"card":"c","items":[null]}`:            "items[0] must be of type object, not null",
		`{"card":"c","notes":{"a":true}}`:        "notes.a must be of type string, not boolean",
		`{"card":"c","items":[{"name":"a"},{}]}`: "items[1].name is missing",
	} {
		err := Decode(For[order](), []byte(arguments), new(order))
		if err == nil || !strings.HasPrefix(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s gave %v, want %s", arguments, err, want)
		}
	}
}
