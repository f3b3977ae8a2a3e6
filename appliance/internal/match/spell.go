package match

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"math"
	"slices"
	"strconv"
	"strings"
)

const (
	digits = "0123456789"
	lower  = "abcdefghijklmnopqrstuvwxyz"
	upper  = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	base36 = digits + lower
)

// alphabets are those from which pages pick the characters of an id.
var alphabets = []string{
	digits, base36[:16], base36, lower + digits, lower,
	upper + lower + digits, lower + upper + digits, digits + lower + upper, digits + upper + lower,
	upper + lower + digits + "-._~", digits + upper + lower + "-._~", digits + upper + lower + "-_~.",
	upper + lower + digits + "-_",
	// nanoid has had these two.
	digits + lower + upper + "_-", "useandom-26T198340PX75pxJACKVERYMINDBUSHWOLF_GQZbfghjklqvwyzrict",
}

// fraction spells a number's fraction as JavaScript's toString(radix) does: with
// just enough digits to tell the number from its neighbours.
func fraction(x float64, radix int) string {
	var out []byte
	base := float64(radix)
	margin := max((math.Nextafter(x, math.Inf(1))-x)/2, math.SmallestNonzeroFloat64)
	for x -= math.Floor(x); x >= margin; {
		// The conversions keep the compiler from fusing these with the subtraction.
		x, margin = float64(x*base), float64(margin*base)
		digit := int(x)
		x -= float64(digit)
		if (x > 0.5 || x == 0.5 && digit%2 == 1) && x+margin > 1 {
			for digit++; digit == radix && len(out) > 0; out = out[:len(out)-1] {
				digit = strings.IndexByte(base36, out[len(out)-1]) + 1
			}
			return "0." + string(append(out, base36[digit%radix]))
		}
		out = append(out, base36[digit])
	}
	return "0." + string(out)
}

// spellDraws gives each draw in the usual bases, and the ids that the draws
// make a character, or four hex digits, at a time.
func spellDraws(draws []float64, emit func(string)) {
	var quads []byte
	for _, draw := range draws {
		emit(strconv.FormatFloat(draw, 'f', -1, 64))
		for _, radix := range []int{16, 32, 36} {
			emit(fraction(draw, radix))
		}
		// Adding 1 first, which avoids short results, rounds the last digits differently.
		emit(fraction(draw+1, 36))
		quads = append(quads, strconv.FormatInt(int64((1+draw)*0x10000), 16)[1:]...)
	}
	emit(string(quads))
	picked := make([]byte, len(draws))
	for _, alphabet := range alphabets {
		for i, draw := range draws {
			picked[i] = alphabet[int(draw*float64(len(alphabet)))]
		}
		emit(string(picked))
	}
}

// spellBytes gives the texts that pages make of random bytes.
func spellBytes(data []byte, emit func(string)) {
	emit(hex.EncodeToString(data))
	emit(base64.StdEncoding.EncodeToString(data))
	emit(base64.RawURLEncoding.EncodeToString(data))
	picked := make([]byte, len(data))
	for _, alphabet := range alphabets {
		for i, b := range data {
			picked[i] = alphabet[int(b)%len(alphabet)]
		}
		emit(string(picked))
		if len(alphabet) == 64 {
			slices.Reverse(picked)
			emit(string(picked))
		}
	}
	for _, radix := range []int{16, 36} {
		var unpadded []byte
		for _, b := range data {
			unpadded = strconv.AppendUint(unpadded, uint64(b), radix)
		}
		emit(string(unpadded))
	}
	if len(data)%4 != 0 {
		return
	}
	for _, radix := range []int{10, 16, 36} {
		var words []byte
		for word := range slices.Chunk(data, 4) {
			words = strconv.AppendUint(words, uint64(binary.LittleEndian.Uint32(word)), radix)
		}
		emit(string(words))
	}
}
