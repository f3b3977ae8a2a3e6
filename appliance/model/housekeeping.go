package model

// GCRequest says what a collection keeps. With neither Keep nor OlderThan, the
// settings keep_runs and run_retention apply.
type GCRequest struct {
	// Keep is how many of its newest runs each card's lineage keeps.
	Keep *int `json:"keep,omitempty"`
	// OlderThan spares the runs that are younger than a duration such as 30d.
	OlderThan string `json:"older_than,omitempty"`
	// DryRun tells what would be removed, and removes nothing.
	DryRun bool `json:"dry_run,omitempty"`
}

// GCReport counts what a collection removed.
type GCReport struct {
	DryRun bool `json:"dry_run"`
	Runs   int  `json:"runs"`
	Links  int  `json:"links"`
	Blobs  int  `json:"blobs"`
	// Uploads are card files whose upload was never acknowledged.
	Uploads int   `json:"uploads"`
	Bytes   int64 `json:"bytes"`
	// Young counts what nothing needs, but which stays because it was written within the hour.
	Young int `json:"young"`
}

// StoreCheck counts what a check of the store read.
type StoreCheck struct {
	Cards   int   `json:"cards"`
	Runs    int   `json:"runs"`
	Blobs   int   `json:"blobs"`
	Records int   `json:"records"`
	Bytes   int64 `json:"bytes"`
	// Problems is empty when the store is sound.
	Problems []Damage `json:"problems"`
}

// Damage is an object of the store that is damaged or missing.
type Damage struct {
	Object string `json:"object"`
	Cause  string `json:"cause"`
	Fix    string `json:"fix"`
}

// Deleted counts what went with a card.
type Deleted struct {
	Cards       []string `json:"cards"`
	Runs        int      `json:"runs"`
	Links       int      `json:"links"`
	Annotations int      `json:"annotations"`
}
