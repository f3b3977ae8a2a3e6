package framework

import "regexp"

// templates is the servers that fill templates from a database: Django, Flask, Rails, Laravel and their like.
var templates = framework{
	rendered:   regexp.MustCompile(`name=["'](?:csrfmiddlewaretoken|authenticity_token|csrf-param|__RequestVerificationToken)["']`),
	renderedBy: regexp.MustCompile(`(?i)^(?:Server: (?:WSGIServer|Werkzeug|gunicorn|uvicorn|daphne|waitress)|X-Runtime:|X-Powered-By: PHP|Vary:.*\bCookie\b)`),
}
