package evidence

// MatchRules say which differences between a request and its recording a project accepts, in all its cards.
// In a name, a host or a path, * stands for any text.
type MatchRules struct {
	// IgnoreQuery names query parameters.
	IgnoreQuery []string `json:"ignore_query,omitempty"`
	// IgnoreFields names fields of JSON, forms, GraphQL variables and socket messages, at any depth: clientVersion, meta.sentAt.
	IgnoreFields []string `json:"ignore_fields,omitempty"`
	// IgnoreHosts names hosts whose requests get an empty answer in place of a miss.
	IgnoreHosts []string `json:"ignore_hosts,omitempty"`
	// RewritePaths lists the paths that have moved, oldest move first.
	RewritePaths []Rewrite `json:"rewrite_paths,omitempty"`
	// OriginAliases lists groups of origins that stand for each other.
	OriginAliases [][]string `json:"origin_aliases,omitempty"`
}

// IsZero reports whether there is no rule.
func (r MatchRules) IsZero() bool {
	return len(r.IgnoreQuery)+len(r.IgnoreFields)+len(r.IgnoreHosts)+len(r.RewritePaths)+len(r.OriginAliases) == 0
}

// Rewrite says that the path From is now To: /api/v1/* and /api/v2/*.
type Rewrite struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// Mend tells of a miss that one kind of rule would have prevented. Whether the rule is right is for a person to say.
type Mend struct {
	// Cause is the change in the app: "GET /api/cart has a new parameter, locale".
	Cause string     `json:"cause"`
	Rule  MatchRules `json:"rule"`
}
