package browser

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp/kb"
)

// Modifiers is a set of held keys, in the protocol's bits.
type Modifiers int

// The modifier keys.
const (
	Alt Modifiers = 1 << iota
	Control
	Meta
	Shift
)

// Key is one key of a US keyboard, with the modifiers held.
type Key struct {
	key       kb.Key
	modifiers Modifiers
}

var modifierKeys = map[string]Key{
	"Alt":     {kb.Key{Code: "AltLeft", Key: "Alt", Windows: 18}, Alt},
	"Control": {kb.Key{Code: "ControlLeft", Key: "Control", Windows: 17}, Control},
	"Meta":    {kb.Key{Code: "MetaLeft", Key: "Meta", Windows: 91}, Meta},
	"Shift":   {kb.Key{Code: "ShiftLeft", Key: "Shift", Windows: 16}, Shift},
}

var keyAliases = map[string]string{
	"Ctrl": "Control", "ControlOrMeta": "Control", "Cmd": "Meta", "Command": "Meta", "Option": "Alt",
	"Esc": "Escape", "Return": "Enter", "Del": "Delete",
}

// keysByName knows each key by its value ("a", "Enter") and by its code ("KeyA", "Space").
var keysByName = sync.OnceValue(func() map[string]kb.Key {
	keys := map[string]kb.Key{}
	for _, r := range slices.Backward(slices.Sorted(maps.Keys(kb.Keys))) {
		key := *kb.Keys[r]
		keys[key.Key] = key
		if !key.Shift {
			keys[key.Code] = key
		}
	}
	return keys
})

// ParseChord turns "Control+Enter" into its keys, in the order they go down.
func ParseChord(chord string) ([]Key, error) {
	names := strings.Split(chord, "+")
	if chord == "+" || strings.HasSuffix(chord, "++") {
		names = append(names[:len(names)-2], "+")
	}
	var keys []Key
	var held Modifiers
	for i, name := range names {
		if alias, known := keyAliases[name]; known {
			name = alias
		}
		key, isModifier := modifierKeys[name]
		if !isModifier {
			if i < len(names)-1 {
				return nil, fmt.Errorf("%q in %q is not a modifier: use Control, Shift, Alt or Meta", name, chord)
			}
			var known bool
			if key.key, known = lookUpKey(name, held); !known {
				return nil, fmt.Errorf("%q is not a key: use one character, or a name such as Enter, Tab, Escape or ArrowDown", name)
			}
		}
		held |= key.modifiers
		key.modifiers = held
		keys = append(keys, key)
	}
	return keys, nil
}

func lookUpKey(name string, held Modifiers) (kb.Key, bool) {
	key, known := keysByName()[name]
	if !known && utf8.RuneCountInString(name) == 1 {
		return kb.Key{Key: name, Text: name}, true
	}
	if held&Shift != 0 && strings.HasPrefix(key.Code, "Key") {
		key = keysByName()[strings.ToUpper(key.Key)]
	}
	return key, known
}

func (k Key) params(kind input.DispatchKeyEventType) input.DispatchKeyEventParams {
	p := input.DispatchKeyEventParams{Type: kind, Key: k.key.Key, Code: k.key.Code, WindowsVirtualKeyCode: k.key.Windows, Modifiers: int64(k.modifiers)}
	if modifier, is := modifierKeys[k.key.Key]; is && kind == "keyUp" {
		p.Modifiers &^= int64(modifier.modifiers)
	}
	return p
}

// KeyDown presses a key, which types its character unless it is part of a shortcut.
func (t *Tab) KeyDown(ctx context.Context, k Key) error {
	p := k.params("rawKeyDown")
	if k.key.Text != "" && k.modifiers&^Shift == 0 {
		p.Type, p.Text, p.UnmodifiedText = "keyDown", k.key.Text, k.key.Text
	}
	return send(t.session, input.DispatchKeyEvent, p).finish(ctx)
}

// KeyUp releases a key.
func (t *Tab) KeyUp(ctx context.Context, k Key) error {
	return send(t.session, input.DispatchKeyEvent, k.params("keyUp")).finish(ctx)
}

// InsertText replaces the selection with text, as a paste or an input method does.
func (t *Tab) InsertText(ctx context.Context, text string) error {
	return send(t.session, input.InsertText, input.InsertTextParams{Text: text}).finish(ctx)
}

// Compose shows the unfinished text of an input method; InsertText finishes it.
func (t *Tab) Compose(ctx context.Context, text string) error {
	end := int64(len(utf16.Encode([]rune(text))))
	return send(t.session, input.ImeSetComposition, input.ImeSetCompositionParams{Text: text, SelectionStart: end, SelectionEnd: end}).finish(ctx)
}

// Names lists the modifiers that are held.
func (m Modifiers) Names() []string {
	var names []string
	for i, name := range []string{"Alt", "Control", "Meta", "Shift"} {
		if m&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return names
}

// ModifiersNamed is the set of the modifier keys among names.
func ModifiersNamed(names []string) (held Modifiers) {
	for _, name := range names {
		held |= modifierKeys[name].modifiers
	}
	return held
}

// KeyFor is the key that types a character, with Shift held if a US keyboard needs it.
func KeyFor(character rune) Key {
	if character == '\n' {
		character = '\r'
	}
	key, known := kb.Keys[character]
	switch {
	case !known || character > unicode.MaxASCII: // The table keeps keys with no character at other code points.
		return Key{key: kb.Key{Key: string(character), Text: string(character)}}
	case key.Shift:
		return Key{*key, Shift}
	}
	return Key{key: *key}
}
