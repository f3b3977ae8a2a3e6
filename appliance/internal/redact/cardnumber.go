package redact

import (
	"regexp"
	"strings"
)

var (
	cardWords        = set("card cards cardnumber creditcard cc ccnumber ccnum pan payment")
	besideCardNumber = set("cvc cvv exp expiry expiration cardholder")
	// issued has the lengths and first digits of the large card networks.
	issued = regexp.MustCompile(`^(4\d{15}(\d{3})?|(5[1-5]|2[2-7]|35)\d{14}|3[47]\d{13}|3[0689]\d{12}|6[0245]\d{14}(\d{3})?)$`)
)

// isCardNumber is true of one in ten numbers that begin like a card's, so it needs a further sign.
func isCardNumber(value string) bool {
	if len(value) < 14 || len(value) > 23 || !isDigit(rune(value[0])) {
		return false
	}
	digits := ungrouped(value)
	return issued.MatchString(digits) && passesLuhn(digits)
}

func passesLuhn(digits string) bool {
	sum := 0
	for i := range len(digits) {
		digit := int(digits[len(digits)-1-i] - '0')
		if i%2 == 1 {
			digit = digit*2%10 + digit/5
		}
		sum += digit
	}
	return sum%10 == 0
}

// drawCardNumber keeps what a receipt shows, the network and the last four digits, and passes a form's check.
func drawCardNumber(number string) string {
	const kept = 4
	for {
		digits := []byte(ungrouped(number))
		for i := kept; i < len(digits)-kept; i++ {
			digits[i] = byte(pick('0', '9'))
		}
		if passesLuhn(string(digits)) {
			return groupLike(number, string(digits))
		}
	}
}

// groupLike writes text with the gaps that model has.
func groupLike(model, text string) string {
	return strings.Map(func(c rune) rune {
		if c != ' ' && c != '-' {
			c, text = rune(text[0]), text[1:]
		}
		return c
	}, model)
}
