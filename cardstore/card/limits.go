package card

import "fmt"

// The limits of a card. Write refuses what Read would refuse.
const (
	MaxFileSize     int64 = 2 << 30
	MaxUnpackedSize int64 = 8 << 30
	// MaxManifestSize bounds card.json, which is held in memory.
	MaxManifestSize = 256 << 20
	// MaxValues bounds the JSON values in card.json, each of which costs memory
	// however short its text.
	MaxValues       = 8_000_000
	MaxEntries      = 250_000
	MaxNesting      = 1000
	MaxExchanges    = 100_000
	MaxSteps        = 10_000
	MaxConsole      = 100_000
	MaxScenarioSize = 16 << 20
)

// A zip bomb is a small file that unpacks to a huge one. Any file may unpack
// to freeUnpackedSize; beyond that it has to be large itself.
const (
	freeUnpackedSize = 640 << 20
	unpackRatio      = 50
)

// Limit is the stable name of a limit.
type Limit string

// The names of the limits.
const (
	LimitFileSize     Limit = "card_size"
	LimitUnpackedSize Limit = "unpacked_size"
	LimitManifestSize Limit = "manifest_size"
	LimitValues       Limit = "manifest_values"
	LimitEntries      Limit = "entries"
	LimitNesting      Limit = "nesting"
	LimitExchanges    Limit = "exchanges"
	LimitSteps        Limit = "steps"
	LimitConsole      Limit = "console"
	// LimitManifestMemory bounds the memory that card.json is decoded into.
	LimitManifestMemory Limit = "manifest_memory"
	LimitScenarioSize   Limit = "scenario_size"
)

// LimitError is input that is past a stated limit.
type LimitError struct {
	Limit Limit
	Max   int64
}

func (e *LimitError) Error() string {
	unit, fix := "", "capture a shorter journey"
	switch e.Limit {
	case LimitFileSize, LimitUnpackedSize:
		unit, fix = " bytes", "capture a shorter journey, or one without its largest downloads"
	case LimitManifestSize, LimitManifestMemory, LimitScenarioSize:
		unit = " bytes"
	case LimitNesting:
		unit, fix = " levels", "clear the deeply nested value from the page's storage and capture again"
	}
	return fmt.Sprintf("past the limit %s of %d%s; %s", e.Limit, e.Max, unit, fix)
}

func within(limit Limit, got, most int64) error {
	if got > most {
		return &LimitError{Limit: limit, Max: most}
	}
	return nil
}

func unpackedLimit(fileSize int64) int64 {
	return min(MaxUnpackedSize, freeUnpackedSize+unpackRatio*fileSize)
}

// checkManifestLimits measures JSON text before it is decoded, because
// decoding is what would use up the memory. It returns how much that would be.
func checkManifestLimits(text []byte) (weight int64, err error) {
	if err := within(LimitManifestSize, int64(len(text)), MaxManifestSize); err != nil {
		return 0, err
	}
	var depth, values int
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case '{', '[':
			values++
			if depth++; depth > MaxNesting {
				return 0, &LimitError{Limit: LimitNesting, Max: MaxNesting}
			}
		case '}', ']':
			depth--
		case ',':
			values++
		}
	}
	if err := within(LimitValues, int64(values), MaxValues); err != nil {
		return 0, err
	}
	return weigh(text)
}
