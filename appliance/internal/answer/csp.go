package answer

import (
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"slices"
	"strings"
)

// csp is one Content Security Policy. Each directive is its name, then its sources.
type csp struct{ directives [][]string }

// fallbacks lists the directives that govern one kind of content, the most particular first.
type fallbacks []string

var (
	scriptElements  = fallbacks{"script-src-elem", "script-src", "default-src"}
	scriptAttribute = fallbacks{"script-src-attr", "script-src", "default-src"}
	styleElements   = fallbacks{"style-src-elem", "style-src", "default-src"}
	styleAttribute  = fallbacks{"style-src-attr", "style-src", "default-src"}
	evaluation      = fallbacks{"script-src", "default-src"}
	connections     = fallbacks{"connect-src", "default-src"}
	images          = fallbacks{"img-src", "default-src"}
	fonts           = fallbacks{"font-src", "default-src"}
)

func parseCSP(text string) *csp {
	p := &csp{}
	for directive := range strings.SplitSeq(text, ";") {
		if words := strings.Fields(directive); len(words) > 0 {
			p.directives = append(p.directives, words)
		}
	}
	return p
}

func (p *csp) String() string {
	texts := make([]string, len(p.directives))
	for i, words := range p.directives {
		texts[i] = strings.Join(words, " ")
	}
	return strings.Join(texts, "; ")
}

// governing is the index of the directive that decides, or -1 when all is allowed.
func (p *csp) governing(f fallbacks) int {
	for _, name := range f {
		if i := slices.IndexFunc(p.directives, func(words []string) bool { return strings.EqualFold(words[0], name) }); i >= 0 {
			return i
		}
	}
	return -1
}

func (p *csp) sources(f fallbacks) []string {
	if i := p.governing(f); i >= 0 {
		return p.directives[i][1:]
	}
	return nil
}

func (p *csp) has(f fallbacks, source string) bool { return slices.Contains(p.sources(f), source) }

// allow adds sources for one kind of content, and for no other that falls back on default-src.
func (p *csp) allow(f fallbacks, sources ...string) {
	i := p.governing(f)
	if i < 0 {
		return
	}
	if strings.EqualFold(p.directives[i][0], "default-src") {
		p.directives = append(p.directives, append([]string{f[len(f)-2]}, p.directives[i][1:]...))
		i = len(p.directives) - 1
	}
	p.directives[i] = slices.DeleteFunc(p.directives[i], func(source string) bool { return source == "'none'" })
	for _, source := range sources {
		if !slices.Contains(p.directives[i], source) {
			p.directives[i] = append(p.directives[i], source)
		}
	}
}

// allowsInline is false beside a nonce or a hash, which switch 'unsafe-inline' off.
func (p *csp) allowsInline(f fallbacks) bool {
	return p.governing(f) < 0 || p.has(f, "'unsafe-inline'") && !slices.ContainsFunc(p.sources(f), func(source string) bool {
		return strings.HasPrefix(source, "'nonce-") || strings.HasPrefix(source, "'sha") || source == "'strict-dynamic'"
	})
}

// nonce is the first that the policy has for f, if any.
func (p *csp) nonce(f fallbacks) string {
	for _, source := range p.sources(f) {
		if nonce, ok := strings.CutPrefix(source, "'nonce-"); ok {
			return strings.TrimSuffix(nonce, "'")
		}
	}
	return ""
}

func nonceSource(nonce string) string { return "'nonce-" + nonce + "'" }

// hashSources are the ways in which a policy can name inline content.
func hashSources(text string) []string {
	short, medium, long := sha256.Sum256([]byte(text)), sha512.Sum384([]byte(text)), sha512.Sum512([]byte(text))
	encode := base64.StdEncoding.EncodeToString
	return []string{"'sha256-" + encode(short[:]) + "'", "'sha384-" + encode(medium[:]) + "'", "'sha512-" + encode(long[:]) + "'"}
}
