package match

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/big"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// TestMain fixes rapid's seed; -rapid.seed tries another.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "20260304"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// spelledTwice draws a JSON value, and writes it in two ways.
func spelledTwice(t *rapid.T, depth int) (string, string) {
	switch kind := rapid.IntRange(0, min(3, 1+depth*2)).Draw(t, "kind"); kind {
	case 0:
		n := rapid.Int64().Draw(t, "number")
		return fmt.Sprint(n), fmt.Sprintf("%d.0e0", n)
	case 1:
		text, _ := json.Marshal(rapid.String().Draw(t, "text"))
		return string(text), " " + string(text)
	default:
		var first, second []string
		for _, name := range rapid.SliceOfNDistinct(rapid.StringMatching(`[a-c. \[]{0,3}`), 0, 4, rapid.ID).Draw(t, "names") {
			a, b := spelledTwice(t, depth-1)
			if kind == 2 {
				a, b = `"`+name+`":`+a, `"`+name+`" : `+b
			}
			first, second = append(first, a), append(second, b)
		}
		if kind == 3 {
			return "[" + strings.Join(first, ",") + "]", "[" + strings.Join(second, ",\n") + "]"
		}
		return "{" + strings.Join(first, ",") + "}", "{" + strings.Join(rapid.Permutation(second).Draw(t, "order"), ",") + "}"
	}
}

func TestPropertyJSONMatchesExactlyWhenItsValuesAreEqual(t *testing.T) {
	canonical := func(text string) string {
		var v any
		d := json.NewDecoder(strings.NewReader(text))
		d.UseNumber()
		if err := d.Decode(&v); err != nil {
			t.Fatal(err)
		}
		out, _ := json.Marshal(v)
		return string(out)
	}
	rapid.Check(t, func(t *rapid.T) {
		recorded, respelled := spelledTwice(t, 3)
		other, _ := spelledTwice(t, 3)
		r := newCapture(t).addAll("POST /x [" + recorded + "]").replay()
		r.gets(0, "POST /x ["+respelled+"]")
		if canonical(other) != canonical(recorded) {
			r.misses("", "POST /x ["+other+"]")
		}
	})
}

func TestPropertyExactNumberKeepsTheValue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`-?(0|[1-9]\d{0,25})(\.\d{1,25})?([eE][+-]?\d{1,2})?`).Draw(t, "number")
		want, _ := new(big.Rat).SetString(text)
		if got, ok := new(big.Rat).SetString(exactNumber(text)); !ok || got.Cmp(want) != 0 {
			t.Fatalf("%s became %s", text, exactNumber(text))
		}
	})
}

func TestPropertyTheSameJourneyGetsEachRecordingInTurn(t *testing.T) {
	lines := []string{"GET /a", "GET /a?r=%s", "GET /b/c", "POST /a", `POST /b {"id":"%s"}`, "POST /track", "DELETE /z", "POST /graphql " + op("A"), ""}
	rapid.Check(t, func(t *rapid.T) {
		journey := rapid.SliceOfN(rapid.SampledFrom(lines), 1, 40).Draw(t, "journey")
		spell := func(line string, p *page) string { return strings.Replace(line, "%s", p.uuid(), 1) }
		c := newCapture(t)
		p := pageOf(&c.minted, 1)
		for _, line := range journey {
			if line == "" {
				c.click()
			} else {
				c.add(spell(line, p))
			}
		}
		r := c.replay()
		p = pageOf(&r.minted, rapid.Uint64Range(1, 2).Draw(t, "seed"))
		for range rapid.IntRange(0, 2).Draw(t, "extra draws") {
			p.uuid()
		}
		next := 0
		for _, line := range journey {
			if line == "" {
				r.at.Step++
			} else {
				r.gets(next, spell(line, p))
				next++
			}
		}
	})
}

func TestPropertyDoubledReadsChangeNoAnswer(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		journey := rapid.SliceOfN(rapid.SampledFrom([]string{"GET /a", "GET /b", "POST /a", "PUT /c"}), 1, 30).Draw(t, "journey")
		r := newCapture(t).addAll(journey...).replay()
		for i, line := range journey {
			if strings.HasPrefix(line, "GET") {
				r.expect(r.begin(request(line)), i)
			}
			r.gets(i, line)
		}
	})
}

func FuzzARequestMatchesItsOwnRecording(f *testing.F) {
	f.Add("a=1&b=%7B%22x%22%3A1%7D", "application/json", `{"query":"{a}","variables":{"n":1e400}}`)
	f.Add("query={", "multipart/form-data; boundary=b", "--b\r\nContent-Disposition: form-data; name=a\r\n\r\n1\r\n--b--")
	f.Add("t=1772619630123", "text/plain", strings.Repeat("[", 200)+strings.Repeat("]", 200))
	f.Fuzz(func(t *testing.T, query, contentType, body string) {
		line, header := "POST /x?"+strings.ReplaceAll(query, " ", "+")+" "+body, "Content-Type: "+contentType
		c := newCapture(t)
		c.add(line, header)
		c.replay().gets(0, line, header)
	})
}

// BenchmarkLargeCard replays 20,000 exchanges whose minted values all differ.
func BenchmarkLargeCard(b *testing.B) {
	line := func(i int, p *page) string {
		return []string{
			"GET /poll?r=" + decimal(p.random()), fmt.Sprintf("GET /items/%d", i),
			`POST /notes {"id":"` + p.uuid() + `"}`, fmt.Sprintf("GET /search?q=%d&_=%d", i, p.clock().UnixMilli()),
		}[i%4]
	}
	const exchanges = 20_000
	c := newCapture(b)
	for i, p := 0, pageOf(&c.minted, 1); i < exchanges; i++ {
		c.add(line(i, p))
	}
	c.replay()
	for b.Loop() {
		r := &run{t: b}
		r.Matcher = New(&c.card, &c.blobs, &r.minted, false)
		for i, p := 0, pageOf(&r.minted, 2); i < exchanges; i++ {
			r.gets(i, line(i, p))
		}
	}
}

// BenchmarkEcho looks for 1,000 ids in 100 MB of JSON.
func BenchmarkEcho(b *testing.B) {
	echo, p := Echo{run: &swaps{}}, pageOf(&Ledger{}, 1)
	var rows strings.Builder
	for i := range 10_000 {
		id := p.uuid()
		if i%10 == 0 {
			echo.run.add(id, p.uuid())
		}
		fmt.Fprintf(&rows, `{"id":%q,"title":"a note that takes up some room","position":%07d},`, id, i)
	}
	body := []byte(strings.Repeat(rows.String(), 100e6/rows.Len()+1))
	b.SetBytes(int64(len(body)))
	for b.Loop() {
		echo.Bytes(body, nil)
	}
}
