package evidence

// Source is a file behind the code that a run delivered: one that a source map
// names, or a page, script or style sheet as it was served.
type Source struct {
	File string `json:"file"`
	// SHA256 leaves out what differs between a build and a dev server: white space, and the
	// way in which imports and script tags name their files. It is empty when a map lacks the text.
	SHA256 string `json:"sha256,omitempty"`
	// Mapped is set for a file that a source map names, and Bundle for one that was built from files that no map names.
	Mapped bool `json:"mapped,omitempty"`
	Bundle bool `json:"bundle,omitempty"`
	// Dependency is set for code that is not the app's own.
	Dependency bool `json:"dependency,omitempty"`
	// Config is set for a file of settings.
	Config bool `json:"config,omitempty"`
	// TopLevel is the hash of a mapped script without the bodies of its functions.
	TopLevel string `json:"top_level,omitempty"`
	// OnlyFunctions is set when it holds nothing but imports and functions.
	OnlyFunctions bool `json:"only_functions,omitempty"`
}
