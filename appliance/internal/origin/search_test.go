package origin

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	jsonpatch "github.com/evanphx/json-patch/v5"

	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/cardstore/evidence"
)

type cart struct {
	ID       int
	Owner    string
	Placed   time.Time
	Gift     bool
	Shipping float64
	Rate     float64
	Items    []struct {
		Name     string
		Price    float64
		Cents    string
		Quantity float64
	}
}

func (c cart) sum() (sum float64) {
	for _, item := range c.Items {
		sum += item.Price
	}
	return sum
}

// shop has a cart among 99 other answers, half of which look like it.
func shop() []*Answer {
	random := rand.New(rand.NewPCG(7, 7))
	answers := make([]*Answer, 100)
	for i := range answers {
		url, body := fmt.Sprintf("/orders/%d", i), fmt.Sprintf(`{"id":%d,"owner":"user %d","items":[{"price":%d,"quantity":2},{"price":%d,"quantity":1}]}`, i, i, random.IntN(90), random.IntN(90))
		if i%2 == 1 {
			url, body = fmt.Sprintf("/stats/%d", i), fmt.Sprintf(`{"views":%d,"title":"page %d","open":true}`, random.IntN(200), i)
		}
		answers[i] = &Answer{Exchange: i, Method: "GET", URL: url, Body: []byte(body)}
	}
	answers[57].URL, answers[57].Body = "/cart", []byte(`{"id":5,"owner":"Zoë O'Neil","placed":"2025-03-09T10:15:00Z","gift":false,"shipping":4.5,"rate":0.19,"items":[
		{"name":"tea","price":30,"cents":"123450","quantity":2},{"name":"cup","price":12,"cents":"99","quantity":1},{"name":"pot","price":45,"cents":"7","quantity":3}]}`)
	return answers
}

// play gives the cart as a page would read it under overlays.
func play(t *testing.T, answer *Answer, overlays []evidence.Overlay) (c cart) {
	t.Helper()
	body := answer.Body
	for _, overlay := range overlays {
		if *overlay.Exchange == answer.Exchange {
			patch, err := jsonpatch.DecodePatch(overlay.Patch)
			if err == nil {
				body, err = patch.Apply(body)
			}
			if err != nil {
				t.Fatal(err)
			}
		}
	}
	if err := json.Unmarshal(body, &c); err != nil {
		t.Fatal(err)
	}
	return c
}

func names(fields []*Field) string {
	var all []string
	for _, f := range fields {
		all = append(all, f.URL+"#"+f.Pointer)
	}
	slices.Sort(all)
	return strings.ReplaceAll(strings.Join(all, " "), "/cart#", "")
}

func TestEightReplaysFindWhatFeedsAText(t *testing.T) {
	const prices = "/items/0/price /items/1/price /items/2/price"
	for name, c := range map[string]struct {
		show func(cart) string
		want string
		// near is the fields that the page reads on its way to the text, where values alone do not tell.
		near string
	}{
		"a string":           {func(c cart) string { return "Hello, " + strings.ToUpper(c.Owner) + "!" }, "/owner", ""},
		"a sum":              {func(c cart) string { return fmt.Sprintf("Total: $%.2f", c.sum()) }, prices, ""},
		"cents in a string":  {func(c cart) string { return german(c.Items[0].Cents) }, "/items/0/cents", ""},
		"a share":            {func(c cart) string { return fmt.Sprintf("%.0f%% tax", c.Rate*100) }, "/rate", ""},
		"a product":          {func(c cart) string { return fmt.Sprint(c.Items[2].Price * c.Items[2].Quantity) }, "/items/2/price /items/2/quantity", ""},
		"a length":           {func(c cart) string { return fmt.Sprint(len(c.Items), " items") }, "/items", ""},
		"a name and its sum": {func(c cart) string { return fmt.Sprint(c.Items[1].Name, ": ", c.sum()) }, "/items/0/price /items/1/name /items/1/price /items/2/price", ""},
		"a sum of products": {func(c cart) string {
			sum := 0.0
			for _, item := range c.Items {
				sum += item.Price * item.Quantity
			}
			return fmt.Sprint(sum)
		}, "/items/0/price /items/0/quantity /items/1/price /items/1/quantity /items/2/price /items/2/quantity", ""},
		"a sum with shipping": {func(c cart) string { return fmt.Sprintf("%.2f", c.sum()+c.Shipping) }, prices + " /shipping", "price shipping"},
		"a sum with a tax":    {func(c cart) string { return fmt.Sprintf("%.2f", c.sum()*1.077) }, prices, "price name"},
		"a flag":              {func(c cart) string { return map[bool]string{true: "wrapped", false: "plain"}[c.Gift] }, "/gift", "gift shipping"},
		"a date":              {func(c cart) string { return c.Placed.Format("January") }, "/placed", "placed owner"},
		"nothing":             {func(cart) string { return "87 of page 3" }, "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			answers := shop()
			text := c.show(play(t, answers[57], nil))
			var fields []*Field
			for _, answer := range answers {
				fields = append(fields, answer.Fields(text)...)
			}
			for _, f := range fields {
				f.Near = f.Exchange == 57 && slices.Contains(strings.Fields(c.near), f.Pointer[strings.LastIndex(f.Pointer, "/")+1:])
			}
			replays := 0
			found, err := Search(text, fields, 8, func(overlays []evidence.Overlay) (Outcome, error) {
				replays++
				return Outcome{Text: c.show(play(t, answers[57], overlays))}, nil
			})
			if got := names(found.Proven); err != nil || got != c.want || replays > 8 {
				t.Errorf("%q comes from %q after %d replays, %v; want %q", text, got, replays, err, c.want)
			}
			t.Logf("%d replays, %d suspect, %d untried", replays, len(found.Suspect), len(found.Untried))
		})
	}
}

func german(cents string) string {
	return fmt.Sprintf("%s.%s,%s €", cents[:len(cents)-5], cents[len(cents)-5:len(cents)-2], cents[len(cents)-2:])
}

// Whatever a page computes and however few replays there are, no field is proven that does not feed the text, and none that does is ruled out.
func TestASearchNeverClaimsWhatIsNotSo(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 300 {
		values, weights := make([]int, 2+random.IntN(12)), map[string]int{}
		for i := range values {
			if values[i] = 1 + random.IntN(40); random.IntN(3) == 0 {
				weights[fmt.Sprint("/", i)] = 1 + random.IntN(3)
			}
		}
		body, _ := json.Marshal(values)
		show := func(body []byte) string {
			var values []int
			_ = json.Unmarshal(body, &values)
			sum := 0
			for i, value := range values {
				sum += value * weights[fmt.Sprint("/", i)]
			}
			return fmt.Sprint(sum)
		}
		found, _ := Search(show(body), (&Answer{Body: body}).Fields(""), 1+random.IntN(30), func(overlays []evidence.Overlay) (Outcome, error) {
			patch, _ := jsonpatch.DecodePatch(overlays[0].Patch)
			changed, err := patch.Apply(body)
			return Outcome{Text: show(changed)}, err
		})
		left := len(weights)
		for _, f := range slices.Concat(found.Proven, found.Suspect, found.Untried) {
			if weights[f.Pointer] > 0 {
				left--
			} else if slices.Contains(found.Proven, f) {
				t.Errorf("%s with the weights %v: %s is proven", body, weights, f.Pointer)
			}
		}
		if left != 0 {
			t.Errorf("%s with the weights %v: %d are ruled out; proven are %s", body, weights, left, names(found.Proven))
		}
	}
}

func TestAFieldThatLeadsTheJourneyAstrayIsNotProven(t *testing.T) {
	fields := (&Answer{Body: []byte(`{"orderId":7}`)}).Fields("")
	found, _ := Search("paid", fields, 3, func([]evidence.Overlay) (Outcome, error) { return Outcome{Text: "not found", Astray: true}, nil })
	if len(found.Proven) != 0 || names(found.Steering) != "#/orderId" {
		t.Errorf("%+v", found)
	}
}

func TestAnAnswerThatIsNotJSONIsChangedAsAWhole(t *testing.T) {
	for _, c := range [][3]string{
		{"Hi sam", "sam\n", "samzqazq"}, {"sam", `"sam"`, `"samzqazq"`}, {"R&D $1", "<p class=R&D>\n R&amp;D $1</p>", "<p class=R&D>\n R&amp;D $1zqazq</p>"},
	} {
		fields := (&Answer{Body: []byte(c[1])}).Fields(c[0])
		if got := changeOf(fields, rand.New(rand.NewPCG(1, 1))).overlays(fields); len(got) != 1 || *got[0].Body != c[2] {
			t.Errorf("%q gave %+v", c[1], got)
		}
	}
}

func TestAFailedCheckLeadsToTheAnswersThatHoldWhatItFound(t *testing.T) {
	bodies, c := &card.MemoryBlobs{}, &card.Card{Journey: []card.Step{{Action: card.Expect, Element: card.Element{Selector: "#total"}, Text: new("72")}}}
	run := evidence.Run{Steps: []evidence.Step{{EndMS: 2}}, Checks: []evidence.Check{{Step: 1, Status: evidence.Fail, Actual: "Total: $42.00"}}}
	for i, body := range []string{`{"items":[{"price":30},{"price":12}]}`, `{"id":42}`, `{"age":41}`, `{"late":42}`} {
		blob, _ := card.PutBytes(bodies, []byte(body))
		c.Exchanges = append(c.Exchanges, card.Exchange{Response: &card.Response{Body: blob}})
		run.Requests = append(run.Requests, evidence.Request{Kind: card.KindFetch, From: evidence.FromCard, Exchange: &i, EndMS: new(float64(i))})
	}
	want := []evidence.Lead{{Step: 1, Exchange: 0, Fields: "sum of /items/*/price"}, {Step: 1, Exchange: 1, Fields: "/id"}}
	if got := Leads(c, bodies, nil, run); !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
	if got := Leads(c, bodies, []evidence.Overlay{{Exchange: new(0), Body: new("{}")}, {Exchange: new(1), DelayMS: 5}}, run); !slices.Equal(got, want[1:]) {
		t.Errorf("with the first answer replaced, got %+v", got)
	}
	run.Checks[0].Actual = `missing: no element matches selector "#row-42"`
	if got := Leads(c, bodies, nil, run); got != nil {
		t.Errorf("a missing element gave %+v", got)
	}
}
