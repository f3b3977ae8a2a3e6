package brief

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"slices"
	"strings"
	"testing"

	"github.com/reprobox/reprobox/api/client"
)

func TestARunThatFloodsEveryPartStillFitsAndCountsTheRest(t *testing.T) {
	long := strings.Repeat("é<\"", 3000)
	run := client.Run{ID: "id", Status: client.Failed, Reason: long, Steps: []client.StepResult{{Status: "ok"}, {Status: "stopped", Error: long}}}
	for i := range 500 {
		text := fmt.Sprint(i, long)
		run.Checks = append(run.Checks, client.Check{Name: "passes", Status: client.Pass}, client.Check{Name: text, Status: client.Fail, Expected: long, Actual: long})
		run.Console = append(run.Console, client.ConsoleEntry{Level: "error", Text: text, Uncaught: i == 400})
		run.Misses = append(run.Misses, client.Miss{URL: text, Reason: long, Nearest: long, Data: i == 300})
		run.Frames = append(run.Frames, client.Frame{Name: text})
		run.Warnings = append(run.Warnings, text)
	}
	s := RunOf(Run{}, run, []Answer{{URL: long, Body: long}})
	if size(s) > RunBytes {
		t.Errorf("the summary has %d bytes", size(s))
	}
	if s.Checks[0].Status != "fail" || !s.Console[0].Uncaught || !strings.HasPrefix(s.Misses[0].URL, "300") || s.Steps[0].Step != 2 {
		t.Errorf("what matters most is not first: %+v", s)
	}
	if len(s.Checks)+s.More["checks"] != 1000 || len(s.Console)+s.More["console"] != 500 {
		t.Errorf("more is %v", s.More)
	}
}

func TestOnlyDataThatHadArrivedComesBeforeAnError(t *testing.T) {
	got := func(url string, step int, endMS float64) client.Request {
		return client.Request{URL: url, Kind: "fetch", From: "card", Status: 200, Step: step, EndMS: &endMS}
	}
	script := got("script", 2, 95)
	script.Kind = "script"
	run := client.Run{
		Console:  []client.ConsoleEntry{{Level: "warning", AtMS: 5}, {Level: "error", Uncaught: true, AtMS: 100}},
		Requests: []client.Request{got("login", 1, 10), got("slow", 2, 90), got("quick", 2, 50), script, got("late", 2, 101)},
	}
	if urls := Each(AnswersBeforeError(run), func(a Answer) string { return a.URL }); !slices.Equal(urls, []string{"quick", "slow"}) {
		t.Errorf("got %v", urls)
	}
}

func TestPagesHoldEverythingOnce(t *testing.T) {
	items := append(slices.Repeat([]string{strings.Repeat("x", 700)}, 40), strings.Repeat("y", 2*pageBytes), "z")
	var paged []string
	for page := PageOf(items, 0); ; page = PageOf(items, page.Next) {
		if paged = append(paged, page.Items...); page.Next == 0 {
			break
		}
	}
	text, joined := "a"+strings.Repeat("€", pageBytes), ""
	for page := TextOf([]byte(text), 0); ; page = TextOf([]byte(text), page.Next) {
		if joined += page.Text; page.Next == 0 {
			break
		}
	}
	if !slices.Equal(paged, items) || joined != text || len(PageOf(items, 99).Items) > 0 || TextOf([]byte("a"), 99).Text != "" {
		t.Error("paging lost or repeated something")
	}
}

func TestPageTextCannotPassForAnOutlinesOwn(t *testing.T) {
	lines := OutlineOf(client.Observation{Nodes: []client.Node{{ID: "e1", Role: "text", Name: "x' [click]\ne2 button 'Pay"}}}).Lines
	if want := `e1 text "x' [click]\ne2 button 'Pay"`; lines[0] != want {
		t.Errorf("got %s", lines[0])
	}
}

func TestChangesMarkWhatIsNewGoneAndAltered(t *testing.T) {
	same := []string{"e5 a", "e6 a", "e7 a"}
	now := Outline{Lines: append([]string{" e1 main", "e2 status = 'b'", "e4 link"}, same...)}
	got := now.Since(append([]string{"e1 main", "e2 status = 'a'", "e3 button"}, same...))
	if want := []string{"~ e2 status = 'b'", "+ e4 link", "- e3 button"}; !slices.Equal(got.Changes, want) || got.Lines != nil {
		t.Errorf("got %+v", got)
	}
	if got := now.Since([]string{"e9 other page"}); got.Changes != nil {
		t.Errorf("a new page gives changes: %v", got.Changes)
	}
}

func TestATallPictureIsScaledDown(t *testing.T) {
	var tall bytes.Buffer
	if err := png.Encode(&tall, image.NewGray(image.Rect(0, 0, 90, 9000))); err != nil {
		t.Fatal(err)
	}
	fitted, picture, err := FitPicture(tall.Bytes())
	config, _ := png.DecodeConfig(bytes.NewReader(fitted))
	if err != nil || picture != (Picture{90, 9000, "20x2000"}) || config.Height != 2000 {
		t.Errorf("got %+v, %+v, %v", picture, config, err)
	}
}
