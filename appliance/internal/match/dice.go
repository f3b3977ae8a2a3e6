package match

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A text counts as random when chance would explain it less than once in 2^margin times.
const (
	// marginExpected is for a place at which the recording had a random value.
	marginExpected = 7
	marginWord     = 11
	// marginInside is for part of a word, of which a request has many more.
	marginInside = 20
)

// These bound the memory that a page which draws noise can take.
const (
	maxDraws     = 400_000
	maxBytes     = 1 << 20
	maxCallBytes = 4096
)

// drawBuckets is the number of equal parts of [0, 1) by which draws are filed.
const drawBuckets = 1 << 20

// dice knows the texts that the page's random numbers can have become.
type dice struct {
	tape         tape
	draws        map[int][]float64
	count, bytes int
	// digests holds the SHA-256 of whole random texts, such as a PKCE verifier.
	digests   map[[sha256.Size]byte]bool
	lastUUIDs []string
	// readings holds the page's readings of the clock.
	readings map[int64]bool
}

func (d *dice) addDraws(draws []float64) {
	if draws = draws[:min(len(draws), maxDraws-d.count)]; len(draws) == 0 {
		return
	}
	if d.draws == nil {
		d.draws = map[int][]float64{}
	}
	d.count += len(draws)
	for _, draw := range draws {
		d.draws[int(draw*drawBuckets)] = append(d.draws[int(draw*drawBuckets)], draw)
	}
	spellDraws(draws, d.tape.add)
}

func (d *dice) addBytes(calls [][]byte) {
	var singles []byte
	for _, data := range calls {
		if data = data[:min(len(data), maxCallBytes)]; d.bytes > maxBytes {
			break
		}
		d.bytes += len(data)
		if len(data) == 1 {
			singles = append(singles, data[0])
			continue
		}
		spellBytes(data, func(text string) {
			d.tape.add(text)
			d.addDigest(text)
		})
	}
	spellBytes(singles, d.tape.add)
}

func (d *dice) addUUIDs(uuids []string) {
	for _, uuid := range uuids {
		d.tape.add(uuid)
		d.tape.add(strings.ReplaceAll(uuid, "-", ""))
		// One UUID is too short for a PKCE verifier, so pages join up to three.
		d.lastUUIDs = append(d.lastUUIDs[max(0, len(d.lastUUIDs)-2):], uuid)
		for i := range d.lastUUIDs {
			joined := strings.Join(d.lastUUIDs[i:], "")
			d.addDigest(joined)
			d.addDigest(strings.ReplaceAll(joined, "-", ""))
		}
	}
}

func (d *dice) addDigest(text string) {
	if d.digests == nil {
		d.digests = map[[sha256.Size]byte]bool{}
	}
	if len(text) >= 16 {
		d.digests[sha256.Sum256([]byte(text))] = true
	}
}

// made reports whether all of text is random.
func (d *dice) made(text string, margin float64) bool {
	if len(text) < gram {
		return false
	}
	return d.onTape(text, margin) || d.onTape(strings.ToLower(text), margin) ||
		d.isUUID(text) || d.isULID(text) || d.isScaled(text, margin) || d.isDigest(text) || d.isExpando(text)
}

func (d *dice) onTape(text string, margin float64) bool {
	return d.tape.longest(text) == len(text) && d.unlikely(text, margin)
}

func (d *dice) unlikely(text string, margin float64) bool {
	text = strings.TrimPrefix(text, "0.")
	perCharacter := math.Log2(36)
	switch {
	case strings.Trim(text, digits+".") == "":
		if len(text) < shortestNumber {
			return false
		}
		perCharacter = math.Log2(10)
	case strings.Trim(text, base36[:16]+"-") == "":
		perCharacter = 4
	}
	// About a quarter of the tape is written in any one alphabet.
	return float64(len(text))*perCharacter >= math.Log2(float64(len(d.tape.text))/4)+margin
}

var (
	uuidText  = regexp.MustCompile(`(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	plainUUID = regexp.MustCompile(`(?i)^[0-9a-f]{12}[47][0-9a-f]{3}[89ab][0-9a-f]{15}$`)
)

// isUUID looks at the last 10 digits, which every recipe leaves as they were drawn.
func (d *dice) isUUID(text string) bool {
	const tail = 10
	return (len(text) == 36 && uuidText.MatchString(text) || len(text) == 32 && plainUUID.MatchString(text)) &&
		d.tape.longest(strings.ToLower(text[len(text)-tail:])) == tail
}

// isULID knows one by the reading of the clock that it starts with.
func (d *dice) isULID(text string) bool {
	const alphabet = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
	if len(text) != 26 || strings.Trim(text, alphabet) != "" {
		return false
	}
	ms := int64(0)
	for _, c := range text[:10] {
		ms = ms*32 + int64(strings.IndexRune(alphabet, c))
	}
	return d.readings[ms]
}

// shortestNumber is the fewest digits that can count as random: fewer make an ordinary number.
const shortestNumber = 6

// scale is the range of Math.floor(low + Math.random() * size).
type scale struct{ low, size float64 }

var scales = func() []scale {
	all := []scale{{0, 1<<24 - 1}, {0, 1 << 24}, {0, 1<<31 - 1}, {0, 1 << 31}, {0, 1<<32 - 1}, {0, 1 << 32}, {0, 1 << 53}}
	for size := 1e6; size <= 1e18; size *= 10 {
		all = append(all, scale{0, size}, scale{0, size - 1}, scale{size / 10, size / 10 * 9})
	}
	return all
}()

// isScaled reports whether text is a draw that was multiplied, and perhaps rounded.
func (d *dice) isScaled(text string, margin float64) bool {
	if d.count == 0 || len(text) > 20 {
		return false
	}
	for _, radix := range []int{10, 16, 36} {
		whole, err := strconv.ParseUint(text, radix, 64)
		value := float64(whole)
		if radix == 10 && strings.Trim(text, digits+".") == "" {
			if len(text) < shortestNumber {
				return false
			}
			if value, err = strconv.ParseFloat(text, 64); err == nil && value != math.Floor(value) {
				return len(text) >= 15 && d.isProduct(value)
			}
		}
		if err == nil && slices.ContainsFunc(scales, func(s scale) bool { return d.drew(value, s, margin) }) {
			return true
		}
	}
	return false
}

func (d *dice) drew(value float64, s scale, margin float64) bool {
	// Several scales are tried on each value. One far below its scale is more likely a count than a draw.
	const tried = 3
	x := (value - s.low) / s.size
	if x < 0.001 || x > 1 || math.Log2(s.size/float64(d.count)) < margin+tried {
		return false
	}
	return d.hasDraw(x, max(1/s.size, 1e-15))
}

func (d *dice) isProduct(value float64) bool {
	for size := 10.0; size <= 1e12; size *= 10 {
		if value < size && value > size/1000 && d.hasDraw(value/size, 1e-15) {
			return true
		}
	}
	return false
}

func (d *dice) hasDraw(near, within float64) bool {
	for bucket := int((near - within) * drawBuckets); bucket <= int((near+within)*drawBuckets); bucket++ {
		if slices.ContainsFunc(d.draws[bucket], func(draw float64) bool { return math.Abs(draw-near) < within }) {
			return true
		}
	}
	return false
}

func (d *dice) isDigest(text string) bool {
	var sum []byte
	switch len(text) {
	case 43:
		sum, _ = base64.RawURLEncoding.DecodeString(text)
	case 44:
		sum, _ = base64.StdEncoding.DecodeString(text)
	case 64:
		sum, _ = hex.DecodeString(text)
	}
	return len(sum) == sha256.Size && d.digests[[sha256.Size]byte(sum)]
}

// isExpando knows jQuery's name for itself: its version and a draw, digits only.
func (d *dice) isExpando(text string) bool {
	const tail = 12
	number, ok := strings.CutPrefix(text, "jQuery")
	return ok && len(number) > tail && strings.Trim(number, digits) == "" && d.tape.longest(number[len(number)-tail:]) == tail
}
