package framework

import "regexp"

var nuxt = framework{
	rendered: regexp.MustCompile(`<script[^>]* data-nuxt-data="[^>]* data-ssr="true"`),
	dev:      regexp.MustCompile(`/_nuxt/@vite/client`),
	chore:    regexp.MustCompile(`^https://telemetry\.nuxt\.com/`),
}
