package card

import "encoding/json"

// State is what a browser remembers. Values typed json.RawMessage are
// structured clones in the tagged JSON of docs/card-format.md.
type State struct {
	// URL is the route, with its hash.
	URL string `json:"url,omitempty"`
	// DocumentURL is where the document that shows the route was loaded from.
	DocumentURL  string          `json:"document_url,omitempty"`
	HistoryState json.RawMessage `json:"history_state,omitempty"`
	Cookies      []Cookie        `json:"cookies,omitempty"`
	Origins      []OriginState   `json:"origins,omitempty"`
	Fields       []Field         `json:"fields,omitempty"`
	// Focus is the path of the focused element.
	Focus   string         `json:"focus,omitempty"`
	Scrolls []ScrollOffset `json:"scrolls,omitempty"`
	// AtMS is when the state was saved.
	AtMS float64 `json:"at_ms,omitempty"`
}

// Cookie is one cookie. A Domain without a leading dot is host-only.
type Cookie struct {
	Name   string `json:"name"`
	Value  string `json:"value"`
	Domain string `json:"domain"`
	Path   string `json:"path"`
	// Expires is in seconds since 1970; 0 is a session cookie.
	Expires  float64 `json:"expires,omitempty"`
	HTTPOnly bool    `json:"http_only,omitempty"`
	Secure   bool    `json:"secure,omitempty"`
	// SameSite is Strict, Lax, None or empty.
	SameSite string `json:"same_site,omitempty"`
	// PartitionSite is the top-level site of a partitioned cookie.
	PartitionSite     string `json:"partition_site,omitempty"`
	CrossSiteAncestor bool   `json:"cross_site_ancestor,omitempty"`
}

// OriginState is one origin's storage.
type OriginState struct {
	Origin    string       `json:"origin"`
	Local     []Item       `json:"local_storage,omitempty"`
	Session   []Item       `json:"session_storage,omitempty"`
	Databases []Database   `json:"indexeddb,omitempty"`
	Files     []StoredFile `json:"files,omitempty"`
}

// StoredFile is a file or a folder of the origin-private file system. A file's bytes
// are in Text when they are UTF-8, and otherwise in Base64.
type StoredFile struct {
	// Path has the names of its folders, and its own, joined by slashes.
	Path   string `json:"path"`
	Folder bool   `json:"folder,omitempty"`
	Text   string `json:"text,omitempty"`
	Base64 string `json:"base64,omitempty"`
}

// Item is one entry of local or session storage.
type Item struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	// Quoted is set when Value is written as a JSON string, because it has
	// unpaired surrogates (compressed text does) that UTF-8 cannot carry.
	Quoted bool `json:"quoted,omitempty"`
}

// Database is one IndexedDB database.
type Database struct {
	Name    string        `json:"name"`
	Version int64         `json:"version"`
	Stores  []ObjectStore `json:"stores"`
}

// ObjectStore is one IndexedDB object store. A key path is a string, a list of
// strings, or absent.
type ObjectStore struct {
	Name          string          `json:"name"`
	KeyPath       json.RawMessage `json:"key_path,omitempty"`
	AutoIncrement bool            `json:"auto_increment,omitempty"`
	Indexes       []Index         `json:"indexes,omitempty"`
	Records       []Record        `json:"records,omitempty"`
	// NextKey is what the key generator gives next; 0 leaves that to Records.
	NextKey int64 `json:"next_key,omitempty"`
}

// Index is one IndexedDB index.
type Index struct {
	Name       string          `json:"name"`
	KeyPath    json.RawMessage `json:"key_path"`
	Unique     bool            `json:"unique,omitempty"`
	MultiEntry bool            `json:"multi_entry,omitempty"`
}

// Record is one IndexedDB record.
type Record struct {
	Key   json.RawMessage `json:"key"`
	Value json.RawMessage `json:"value"`
}

// Field is the value of one form control. A path is a CSS selector for each
// tree on the way down through open shadow roots, joined by " >> ".
type Field struct {
	Path string `json:"path"`
	// Type is the input's type, or select, textarea or contenteditable.
	Type string `json:"type"`
	// Name is the control's name or id.
	Name     string   `json:"name,omitempty"`
	Value    string   `json:"value,omitempty"`
	Checked  bool     `json:"checked,omitempty"`
	Selected []string `json:"selected,omitempty"`
}

// ScrollOffset is how far an element is scrolled; an empty Path is the page.
type ScrollOffset struct {
	Path string  `json:"path,omitempty"`
	X    float64 `json:"x"`
	Y    float64 `json:"y"`
}
