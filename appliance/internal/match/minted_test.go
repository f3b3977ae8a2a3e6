package match

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/reprobox/reprobox/cardstore/card"
)

// page hands out values as a page script does.
type page struct {
	ledger *Ledger
	dice   *rand.Rand
	now    time.Time
}

func pageOf(l *Ledger, seed uint64) *page {
	return &page{l, rand.New(rand.NewPCG(seed, 1)), start.Add(time.Duration(seed%7*613) * time.Millisecond)}
}

func (p *page) clock() time.Time {
	p.ledger.Add(Minted{Clock: []int64{p.now.UnixMilli()}})
	return p.now
}

func (p *page) random() float64 {
	draw := p.dice.Float64()
	p.ledger.Add(Minted{Random: []float64{draw}})
	return draw
}

func (p *page) unreported(n int) []byte {
	data := make([]byte, n)
	for i := range data {
		data[i] = byte(p.dice.Uint32())
	}
	return data
}

func (p *page) bytes(n int) []byte {
	data := p.unreported(n)
	p.ledger.Add(Minted{Bytes: []string{hex.EncodeToString(data)}})
	return data
}

func formatUUID(b []byte) string {
	return fmt.Sprintf("%x-%x-4%03x-%x%x-%x", b[:4], b[4:6], int(b[6]&15)<<8|int(b[7]), b[8]&63|128, b[9:10], b[10:])
}

func (p *page) uuid() string {
	id := formatUUID(p.unreported(16))
	p.ledger.Add(Minted{UUID: []string{id}})
	return id
}

func (p *page) pick(n int, alphabet string) string {
	id := make([]byte, n)
	for i := range id {
		id[i] = alphabet[int(p.random()*float64(len(alphabet)))]
	}
	return string(id)
}

func decimal[T int64 | float64](n T) string { return strconv.FormatFloat(float64(n), 'f', -1, 64) }

const iso = "2006-01-02T15:04:05.000Z"

var spellings = map[string]func(p *page) string{
	"milliseconds":   func(p *page) string { return decimal(p.clock().UnixMilli()) },
	"seconds":        func(p *page) string { return decimal(p.clock().Unix()) },
	"split seconds":  func(p *page) string { return decimal(float64(p.clock().UnixMilli()) / 1000) },
	"ISO":            func(p *page) string { return p.clock().Format(iso) },
	"local ISO":      func(p *page) string { return p.clock().In(time.FixedZone("", 7200)).Format("2006-01-02T15:04:05") },
	"UTC string":     func(p *page) string { return p.clock().Format("Mon, 02 Jan 2006 15:04:05 GMT") },
	"clock in 36":    func(p *page) string { return strconv.FormatInt(p.clock().UnixMilli(), 36) },
	"a week ago":     func(p *page) string { return p.clock().AddDate(0, 0, -7).Format(iso) },
	"decimal":        func(p *page) string { return decimal(p.random()) },
	"decimal digits": func(p *page) string { return decimal(p.random())[2:] },
	"base 36":        func(p *page) string { return fraction(p.random(), 36)[2:] },
	"base 36 slice":  func(p *page) string { return fraction(p.random(), 36)[2:9] },
	"base 36 tail":   func(p *page) string { s := fraction(p.random()+1, 36); return s[len(s)-6:] },
	"upper case":     func(p *page) string { return strings.ToUpper(fraction(p.random(), 36)[2:10]) },
	"base 16":        func(p *page) string { return fraction(p.random(), 16)[2:10] },
	"floored":        func(p *page) string { return decimal(int64(p.random() * 1e9)) },
	"six digits":     func(p *page) string { return decimal(int64(100000 + p.random()*900000)) },
	"scaled in 36":   func(p *page) string { return strconv.FormatInt(int64(p.random()*(1<<53)), 36) },
	"clock and draw": func(p *page) string {
		return strconv.FormatInt(p.clock().UnixMilli(), 36) + fraction(p.random(), 36)[2:]
	},
	"in a longer string": func(p *page) string { return "tmp_" + decimal(p.clock().UnixMilli()) + "-" + p.uuid() + ".png" },
	"jQuery": func(p *page) string {
		return "jQuery3710" + decimal(p.random())[2:] + "_" + decimal(p.clock().UnixMilli()+3)
	},
	"characters":    func(p *page) string { return p.pick(12, upper+lower+digits) },
	"randomUUID":    (*page).uuid,
	"UUID of bytes": func(p *page) string { return formatUUID(p.bytes(16)) },
	"UUID version 7": func(p *page) string {
		ms, b := p.clock().UnixMilli(), p.bytes(16)
		return fmt.Sprintf("%08x-%04x-7abc-8def-%02x%x", ms>>16, ms&0xffff, b[10]^0xff, b[11:])
	},
	"ULID": func(p *page) string {
		const alphabet = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
		id := ""
		for ms := p.clock().UnixMilli(); len(id) < 10; ms /= 32 {
			id = string(alphabet[ms%32]) + id
		}
		return id + p.pick(16, alphabet)
	},
	"UUID of draws": func(p *page) string {
		h := func(n int) string { return p.pick(n, base36[:16]) }
		return h(8) + "-" + h(4) + "-4" + h(3) + "-" + p.pick(1, "89ab") + h(3) + "-" + h(12)
	},
	"hex":       func(p *page) string { return hex.EncodeToString(p.bytes(8)) },
	"base64":    func(p *page) string { return base64.StdEncoding.EncodeToString(p.bytes(16)) },
	"base64url": func(p *page) string { return base64.RawURLEncoding.EncodeToString(p.bytes(32)) },
	"nanoid": func(p *page) string {
		id, data := "", p.bytes(21)
		for _, b := range data {
			id = string(alphabets[len(alphabets)-1][b&63]) + id
		}
		return id
	},
	"PKCE challenge": func(p *page) string {
		sum := sha256.Sum256([]byte(base64.RawURLEncoding.EncodeToString(p.bytes(32))))
		return base64.RawURLEncoding.EncodeToString(sum[:])
	},
	"performance.now": func(p *page) string {
		ms := float64(p.now.UnixMilli()%10000) + 0.30000001
		p.ledger.Add(Minted{Elapsed: []float64{ms}})
		return decimal(ms)
	},
}

var placesOfValues = map[string]func(value string) string{
	"path":  func(v string) string { return "PUT /things/" + url.PathEscape(v) },
	"query": func(v string) string { return "GET /things?k=" + url.QueryEscape(v) },
	"JSON":  func(v string) string { return `POST /things {"a":[{"k":"` + v + `"}]}` },
	"key":   func(v string) string { return `POST /things {"` + v + `":1,"m":2}` },
	"text":  func(v string) string { return "POST /things made <" + v + "> here" },
}

func TestEverySpellingOfAMintedValueMayDifferInEveryPlace(t *testing.T) {
	for name, spell := range spellings {
		for place, line := range placesOfValues {
			t.Run(name+"/"+place, func(t *testing.T) {
				for seed := uint64(0); seed < 20; seed += 2 {
					c := newCapture(t)
					old := spell(pageOf(&c.minted, seed))
					r := c.addAll(line(old)).replay()
					r.misses("", line(spell(pageOf(&Ledger{}, seed+3))))
					fresh := spell(pageOf(&r.minted, seed+1))
					equal(t, r.gets(0, line(fresh)).Echo.Text("<"+old+">"), "<"+fresh+">")
				}
			})
		}
	}
}

func TestFractionsAreSpelledAsInJavaScript(t *testing.T) {
	// Taken from V8.
	for x, want := range map[float64]string{
		0.7390851332151607: "0.qlur7qs6q6r 0.bd34aeec1e717 0.qlur7qs6q7",
		0.0000123456789:    "0.000kqhut24jiy 0.0000cf204980dad01 0.000kqhut25",
		0.3183098861837907: "0.bgj2dlmaa7k 0.517cc1b727220c 0.bgj2dlmaa8",
		0.5:                "0.i 0.8 0.i",
	} {
		equal(t, fraction(x, 36)+" "+fraction(x, 16)+" "+fraction(x+1, 36), want)
	}
}

func TestShortAndOrdinaryValuesAreNeverMinted(t *testing.T) {
	c := newCapture(t)
	p := pageOf(&c.minted, 1)
	for range 5000 {
		p.random()
	}
	c.minted.Add(Minted{Random: []float64{0.5, 0.12345678, 0.42}, Elapsed: []float64{19.99, 20}, Bytes: []string{"2a"}})
	c.add(`POST /api/orders/12345?page=42&size=20&sort=created&day=2026-03-04 {"price":19.99,"ratio":0.5,"zip":"123456","note":"leave it at the door"}`)
	c.replay()
	equal(t, fmt.Sprint(c.card.Exchanges[0].Minted), "[]")
}

func TestAnIDThatThePageDidNotMintIsData(t *testing.T) {
	c := newCapture(t)
	r := c.addAll("GET /users/" + pageOf(&Ledger{}, 1).uuid()).replay()
	r.misses("", "GET /users/"+pageOf(&r.minted, 2).uuid())
}

func TestAnotherShiftOfTheClockIsData(t *testing.T) {
	c := newCapture(t)
	r := c.addAll("GET /sales?from=" + spellings["a week ago"](pageOf(&c.minted, 1))).replay()
	now := pageOf(&r.minted, 2).clock()
	r.misses("", "GET /sales?from="+now.AddDate(0, 0, -30).Format(iso))
	r.misses("", "GET /sales?from="+now.Format(iso))
}

func TestALiteralMatchBeatsAMintedOne(t *testing.T) {
	c := newCapture(t)
	known := pageOf(&Ledger{}, 2).uuid()
	r := c.addAll("GET /doc/"+pageOf(&c.minted, 1).uuid(), "GET /doc/"+known).replay()
	r.gets(1, "GET /doc/"+pageOf(&r.minted, 2).uuid())
}

// With one seed, code that draws once more gets for its first id the value that the second one had.
func TestIDsStayTiedWhenTheDrawsShift(t *testing.T) {
	c := newCapture(t)
	p := pageOf(&c.minted, 1)
	a, b := p.uuid(), p.uuid()
	create := func(id string) string { return `POST /notes {"id":"` + id + `"}` }
	r := c.addAll(create(a), create(b), "GET /notes/"+a, "GET /notes/"+b, "GET /notes").replay()
	p = pageOf(&r.minted, 1)
	p.uuid()
	first, second := p.uuid(), p.uuid()
	r.gets(0, create(first))
	r.gets(1, create(second))
	r.gets(3, "GET /notes/"+second)
	r.gets(2, "GET /notes/"+first)
	equal(t, r.gets(4, "GET /notes").Echo.Text(a+","+b), first+","+second)
	if miss := r.misses("", "GET /notes/"+p.uuid()); !strings.Contains(miss.Reason, "used it for something else") {
		t.Fatal(miss.Reason)
	}
}

func TestAnIDMadeOfTheClockStaysTied(t *testing.T) {
	c := newCapture(t)
	ids := func(p *page) (string, string) {
		first := decimal(p.clock().UnixMilli())
		p.now = p.now.Add(50 * time.Millisecond)
		return first, decimal(p.clock().UnixMilli())
	}
	a, b := ids(pageOf(&c.minted, 1))
	r := c.addAll(`POST /todos {"id":`+a+`}`, `POST /todos {"id":`+b+`}`, "GET /todos/"+a, "GET /todos/"+b).replay()
	first, second := ids(pageOf(&r.minted, 2))
	r.gets(0, `POST /todos {"id":`+first+`}`)
	r.gets(1, `POST /todos {"id":`+second+`}`)
	equal(t, r.gets(3, "GET /todos/"+second).Echo.Text(b), second)
}

func TestACacheBusterIsNotEchoedInOtherAnswers(t *testing.T) {
	c := newCapture(t)
	r := c.addAll("GET /a?_="+decimal(pageOf(&c.minted, 1).clock().UnixMilli()), "GET /b").replay()
	r.gets(0, "GET /a?_="+decimal(pageOf(&r.minted, 2).clock().UnixMilli()))
	equal(t, r.gets(1, "GET /b").Echo.Needed(), false)
}

func TestADoubledReadMayMintAgain(t *testing.T) {
	c := newCapture(t)
	r := c.addAll("GET /a?r=" + pageOf(&c.minted, 1).uuid()).replay()
	p := pageOf(&r.minted, 2)
	r.gets(0, "GET /a?r="+p.uuid())
	r.gets(0, "GET /a?r="+p.uuid())
}

func TestAStoredIDMatchesAsItWas(t *testing.T) {
	c := newCapture(t)
	p := pageOf(&c.minted, 1)
	a, b := p.uuid(), p.uuid()
	c.addAll("GET /doc/"+a, "GET /doc/"+b).replayFrom(true).gets(1, "GET /doc/"+b)
}

func TestMintedHeadersAreEchoedAndTellApartOnceTied(t *testing.T) {
	c := newCapture(t)
	p := pageOf(&c.minted, 1)
	a, b := p.uuid(), p.uuid()
	c.add("POST /tabs", "X-Tab: "+a)
	c.add("POST /tabs", "X-Tab: "+b)
	c.add("GET /tab", "X-Tab: "+a)
	c.add("GET /tab", "X-Tab: "+b)
	r := c.replay()
	p = pageOf(&r.minted, 2)
	first, second := p.uuid(), p.uuid()
	equal(t, r.gets(0, "POST /tabs", "X-Tab: "+first).Echo.Text(a), first)
	r.gets(1, "POST /tabs", "X-Tab: "+second)
	r.gets(3, "GET /tab", "X-Tab: "+second)
}

func TestARetryMayKeepTheKeyThatTheCaptureRenewed(t *testing.T) {
	c := newCapture(t)
	p := pageOf(&c.minted, 1)
	c.add(`POST /pay {"key":"` + p.uuid() + `"}`).Response.Status = 503
	r := c.addAll(`POST /pay {"key":"` + p.uuid() + `"}`).replay()
	again := `POST /pay {"key":"` + pageOf(&r.minted, 2).uuid() + `"}`
	r.gets(0, again)
	r.gets(1, again)
}

func TestEchoKeepsEncodingsAndChunkBoundaries(t *testing.T) {
	var e Echo
	e.run = &swaps{}
	e.own.add("a+b/cdefgh", "x/y")
	equal(t, e.Text("?s=a%2Bb%2Fcdefgh"), "?s=x%2Fy")
	cuts := []int64{2, 13, 20, 24}
	equal(t, string(e.Bytes([]byte("1 a+b/cdefgh a+b/cdefgh!"), cuts)), "1 x/y x/y!")
	equal(t, fmt.Sprint(cuts), "[2 6 9 10]")
}

func TestImportsFallBackOnNearbyTimesAndKnownNames(t *testing.T) {
	ms := func(d time.Duration) string { return decimal(start.Add(d).UnixMilli()) }
	c := newCapture(t).addAll("GET /a?cb=x1&page=1", "GET /b?t="+ms(90*time.Millisecond), "GET /c?since="+ms(-time.Hour),
		`POST /d {"requestId":"`+pageOf(&Ledger{}, 1).uuid()+`"}`, "GET /e?state=california")
	c.card.Source = card.SourceImport
	r := c.replay()
	r.gets(0, "GET /a?cb=zz&page=1")
	r.misses("query page: 2, recorded 1", "GET /a?cb=zz&page=2")
	r.gets(1, "GET /b?t="+ms(time.Second))
	r.misses("", "GET /b?t="+ms(-time.Hour))
	r.misses("", "GET /c?since="+ms(time.Second))
	r.gets(3, `POST /d {"requestId":"`+pageOf(&r.minted, 2).uuid()+`"}`)
	r.misses("", "GET /e?state=washington")
}

func TestACaptureTrustsNoNames(t *testing.T) {
	newCapture(t).addAll("GET /a?cb=x1").replay().misses("query cb: zz, recorded x1", "GET /a?cb=zz")
}
