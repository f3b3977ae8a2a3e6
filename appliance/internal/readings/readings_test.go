package readings_test

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reprobox/reprobox/appliance/internal/match"
	"github.com/reprobox/reprobox/appliance/internal/readings"
	"github.com/reprobox/reprobox/cardstore/card"
)

const startMS = 1_700_000_000_000

func logOf(entries ...readings.Entry) *readings.Log {
	log := readings.NewLog(time.UnixMilli(startMS))
	born := readings.Entry{Born: &readings.Birth{Key: "https://shop.test/", Top: true, At: startMS + 5, TimeOrigin: startMS}}
	log.Add(0, readings.Notice{Realm: "page", Entries: append([]readings.Entry{born}, entries...)})
	return log
}

func track(kind card.TrackKind, seed string) readings.Entry {
	return readings.Entry{Track: &card.Track{Kind: kind, Seed: seed}}
}

func read(id int, ms float64) readings.Entry {
	return readings.Entry{ID: id, Reading: new(startMS + ms)}
}

func TestReadingsWeighWhatTheirTaskSent(t *testing.T) {
	log := logOf(track(card.TrackDate, ""), track(card.TrackDate, ""), read(0, 10), read(0, 20), read(1, 21),
		readings.Entry{Sent: &readings.Sent{Last: 2, Weight: 2}}, read(1, 22), readings.Entry{Sent: &readings.Sent{Last: 3, Weight: 1}})
	tracks := log.Realms(&card.Card{})[0].Tracks
	if got, want := fmt.Sprint(tracks[0].Readings, tracks[1].Readings), "[{10 0} {20 2}] [{21 2} {22 1}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAnAnimationsReadingsAreLeftOutOnlyWhereItRan(t *testing.T) {
	entries := []readings.Entry{track(card.TrackDate, "")}
	for frame := range 60 {
		entries = append(entries, read(0, float64(16*frame)))
	}
	c := &card.Card{Journey: []card.Step{{Action: card.Click}}, Outcomes: []card.Outcome{{StartMS: 2000}}}
	got := logOf(append(entries, read(0, 2003))...).Realms(c)[0].Tracks[0].Readings
	if !slices.Equal(got, []card.Reading{{MS: 2003}}) {
		t.Errorf("kept %v, want only the reading after the click", got)
	}
}

func TestNoSeedThatASecretCameFromStays(t *testing.T) {
	const id, token = "6f1d2c3b-9a8e-4f70-b1c2-d3e4f5a6b7c8", "9c41e07ab35d68f2c7104be9a5d3f86e20b7c1d4"
	hashed := fmt.Sprintf("%x", sha256.Sum256([]byte(token)))
	signature := base64.StdEncoding.EncodeToString([]byte("thirty-two bytes of a signature!"))
	for name, c := range map[string]struct {
		all, made []string
		encrypted string
		stays     string
	}{
		"no secret":                      {stays: "id token signature"},
		"a secret from the server":       {all: []string{"Zk83jfLq0pXw7Ds2"}, stays: "id token signature"},
		"a drawn token":                  {made: []string{token}, stays: "id signature"},
		"with a prefix":                  {made: []string{"sk_" + token}, stays: "id signature"},
		"one that the server echoed":     {all: []string{token}, stays: "id signature"},
		"of two draws":                   {made: []string{id + "." + token}, stays: "signature"},
		"a hash of a draw":               {made: []string{strings.ToUpper(hashed)[3:]}},
		"partly of unknown origin":       {made: []string{id + "QmPzXvRkWy"}},
		"a password that was encrypted":  {all: []string{"hunter2-hunter2"}, encrypted: `{"password":"hunter2-hunter2"}`},
		"other text that was encrypted":  {all: []string{"hunter2-hunter2"}, encrypted: "a note", stays: "id token signature"},
		"a signature that is the secret": {all: []string{strings.TrimRight(signature, "=")}, stays: "id token"},
	} {
		log := logOf(track(card.TrackUUID, "id"), track(card.TrackBytes, "token"), track(card.TrackSignature, ""),
			readings.Entry{ID: 0, Minted: &match.Minted{UUID: []string{id}}}, readings.Entry{ID: 1, Minted: &match.Minted{Bytes: []string{token}}},
			readings.Entry{ID: 2, Result: &signature}, readings.Entry{Encrypted: c.encrypted})
		made := &card.Card{}
		made.Realms = log.Realms(made)
		log.Withhold(made, readings.Secrets{All: c.all, Made: c.made, Replace: func(text string) string {
			for _, secret := range slices.Concat(c.all, c.made) {
				text = strings.ReplaceAll(text, secret, "stand-in")
			}
			return text
		}})
		var stays []string
		for _, track := range made.Realms[0].Tracks {
			if track.Seed != "" {
				stays = append(stays, track.Seed)
			} else if len(track.Results) > 0 {
				stays = append(stays, "signature")
			}
		}
		if got := strings.Join(stays, " "); got != c.stays {
			t.Errorf("%s: %q stays, want %q", name, got, c.stays)
		}
	}
}
