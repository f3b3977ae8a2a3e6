package importer

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"

	"github.com/reprobox/reprobox/cardstore/card"
)

// IndexedDB as a Playwright storage state holds it. A key or value is plain
// JSON, or "encoded" in Playwright's own tagged JSON.

type storageDatabase struct {
	Name    string         `json:"name"`
	Version int64          `json:"version"`
	Stores  []storageStore `json:"stores"`
}

type storageKeyPath struct {
	KeyPath      json.RawMessage `json:"keyPath,omitempty"`
	KeyPathArray json.RawMessage `json:"keyPathArray,omitempty"`
}

type storageStore struct {
	Name string `json:"name"`
	storageKeyPath
	AutoIncrement bool            `json:"autoIncrement"`
	Indexes       []storageIndex  `json:"indexes"`
	Records       []storageRecord `json:"records"`
}

type storageIndex struct {
	Name string `json:"name"`
	storageKeyPath
	Unique     bool `json:"unique"`
	MultiEntry bool `json:"multiEntry"`
}

type storageRecord struct {
	Key          json.RawMessage `json:"key,omitempty"`
	KeyEncoded   json.RawMessage `json:"keyEncoded,omitempty"`
	Value        json.RawMessage `json:"value,omitempty"`
	ValueEncoded json.RawMessage `json:"valueEncoded,omitempty"`
}

func (p storageKeyPath) path() json.RawMessage {
	if p.KeyPathArray != nil {
		return p.KeyPathArray
	}
	return p.KeyPath
}

func exportKeyPath(path json.RawMessage) storageKeyPath {
	switch {
	case bytes.HasPrefix(path, []byte("[")):
		return storageKeyPath{KeyPathArray: path}
	case bytes.HasPrefix(path, []byte(`"`)):
		return storageKeyPath{KeyPath: path}
	}
	return storageKeyPath{}
}

func (s storageDatabase) database(w *warnings) card.Database {
	db := card.Database{Name: s.Name, Version: max(s.Version, 1)}
	for _, saved := range s.Stores {
		store := card.ObjectStore{Name: saved.Name, KeyPath: saved.path(), AutoIncrement: saved.AutoIncrement}
		for _, x := range saved.Indexes {
			store.Indexes = append(store.Indexes, card.Index{Name: x.Name, KeyPath: x.path(), Unique: x.Unique, MultiEntry: x.MultiEntry})
		}
		for i, r := range saved.Records {
			var t translation
			record := card.Record{Key: t.imported(r.Key, r.KeyEncoded), Value: t.imported(r.Value, r.ValueEncoded)}
			if t.failed {
				w.add("record %d of the IndexedDB store %s is left out: it holds a kind of value that cannot be imported", i+1, quote(saved.Name))
			} else {
				store.Records = append(store.Records, record)
			}
		}
		db.Stores = append(db.Stores, store)
	}
	return db
}

func exportDatabase(db card.Database, w *warnings) storageDatabase {
	saved := storageDatabase{Name: db.Name, Version: db.Version, Stores: []storageStore{}}
	for _, s := range db.Stores {
		store := storageStore{s.Name, exportKeyPath(s.KeyPath), s.AutoIncrement, []storageIndex{}, []storageRecord{}}
		for _, x := range s.Indexes {
			store.Indexes = append(store.Indexes, storageIndex{x.Name, exportKeyPath(x.KeyPath), x.Unique, x.MultiEntry})
		}
		for i, r := range s.Records {
			var t translation
			record := storageRecord{ValueEncoded: translate(r.Value, t.toPlaywright)}
			if store.path() == nil {
				record.KeyEncoded = translate(r.Key, t.toPlaywright)
			}
			if t.failed {
				w.add("record %d of the IndexedDB store %s is left out: a storage state cannot hold its kind of value", i+1, quote(s.Name))
			} else {
				store.Records = append(store.Records, record)
			}
		}
		saved.Stores = append(saved.Stores, store)
	}
	return saved
}

type object = map[string]any

// translation turns one tagged JSON into the other.
type translation struct {
	failed bool
	lastID int
}

func translate(raw json.RawMessage, convert func(any) any) json.RawMessage {
	var value any
	_ = json.Unmarshal(raw, &value)        // what is absent is null
	out, _ := json.Marshal(convert(value)) // decoded JSON always encodes
	return out
}

func convertAll(items []any, convert func(any) any) []any {
	out := make([]any, len(items))
	for i, item := range items {
		out[i] = convert(item)
	}
	return out
}

func (t *translation) imported(plain, encoded json.RawMessage) json.RawMessage {
	if encoded != nil {
		return translate(encoded, t.fromPlaywright)
	}
	return translate(plain, fromPlain)
}

// members wraps an object whose own "$" would read as a tag.
func members(o object) any {
	if _, clashes := o["$"]; clashes {
		return object{"$": "object", "value": o}
	}
	return o
}

func fromPlain(value any) any {
	switch value := value.(type) {
	case []any:
		return convertAll(value, fromPlain)
	case object:
		for key := range value {
			value[key] = fromPlain(value[key])
		}
		return members(value)
	}
	return value
}

func (t *translation) fromPlaywright(value any) any {
	tagged, isTagged := value.(object)
	if !isTagged {
		return value
	}
	if items, ok := tagged["a"].([]any); ok {
		return convertAll(items, t.fromPlaywright)
	}
	if pairs, ok := tagged["o"].([]any); ok {
		o := object{}
		for _, pair := range pairs {
			member, _ := pair.(object)
			key, _ := member["k"].(string)
			o[key] = t.fromPlaywright(member["v"])
		}
		return members(o)
	}
	pattern, _ := tagged["r"].(object)
	switch {
	case tagged["v"] == "null":
		return nil
	case tagged["v"] == "undefined":
		return object{"$": "undefined"}
	case tagged["v"] != nil:
		return object{"$": "number", "value": tagged["v"]}
	case tagged["d"] != nil:
		return object{"$": "date", "value": tagged["d"]}
	case tagged["bi"] != nil:
		return object{"$": "bigint", "value": tagged["bi"]}
	case pattern != nil:
		return object{"$": "regexp", "value": pattern["p"], "flags": pattern["f"]}
	}
	t.failed = true
	return nil
}

func (t *translation) toPlaywright(value any) any {
	switch value := value.(type) {
	case nil:
		return object{"v": "null"}
	case []any:
		items := convertAll(value, t.toPlaywright)
		t.lastID++
		return object{"a": items, "id": t.lastID}
	case object:
		switch value["$"] {
		case nil:
			return t.objectToPlaywright(value)
		case "undefined":
			return object{"v": "undefined"}
		case "number":
			return object{"v": value["value"]}
		case "date":
			return object{"d": value["value"]}
		case "bigint":
			return object{"bi": value["value"]}
		case "regexp":
			return object{"r": object{"p": value["value"], "f": value["flags"]}}
		}
		if inner, ok := value["value"].(object); ok && value["$"] == "object" {
			return t.objectToPlaywright(inner)
		}
		t.failed = true
	}
	return value
}

func (t *translation) objectToPlaywright(o object) any {
	pairs := []any{}
	for _, key := range slices.Sorted(maps.Keys(o)) {
		pairs = append(pairs, object{"k": key, "v": t.toPlaywright(o[key])})
	}
	t.lastID++
	return object{"o": pairs, "id": t.lastID}
}
