package report

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/reprobox/reprobox/cardstore/evidence"
)

const junitLine = 1000

type junitCounts struct {
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Skipped  int    `xml:"skipped,attr"`
	Time     string `xml:"time,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Timestamp  string          `xml:"timestamp,attr,omitempty"`
	Properties []junitProperty `xml:"properties>property"`
	Cases      []junitCase     `xml:"testcase"`
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr,omitempty"`
	Time    string        `xml:"time,attr"`
	Failure *junitOutcome `xml:"failure"`
	Error   *junitOutcome `xml:"error"`
	Skipped *junitOutcome `xml:"skipped"`
	Out     string        `xml:"system-out,omitempty"`
}

type junitOutcome struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// JUnit writes a suite for each entry, with a case for its journey, for each
// check and for each baseline.
func (r Report) JUnit(w io.Writer) error {
	all := junitSuites{Name: oneLine(r.title(), junitLine)}
	var wallMS int64
	for _, entry := range r.Entries {
		suite := entry.junitSuite()
		all.add(suite.Cases)
		all.Suites = append(all.Suites, suite)
		wallMS += entry.Run.WallMS
	}
	all.Time = seconds(wallMS)
	encoded, err := xml.MarshalIndent(all, "", "  ")
	if err != nil {
		return fmt.Errorf("encode JUnit XML: %w", err)
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, encoded)
	return err
}

func (c *junitCounts) add(cases []junitCase) {
	for _, test := range cases {
		c.Tests++
		switch {
		case test.Failure != nil:
			c.Failures++
		case test.Error != nil:
			c.Errors++
		case test.Skipped != nil:
			c.Skipped++
		}
	}
}

func (e Entry) junitSuite() junitSuite {
	suite := junitSuite{Name: oneLine(e.Name(), junitLine), Cases: e.junitCases()}
	suite.add(suite.Cases)
	suite.Time = seconds(e.Run.WallMS)
	if !e.Run.CreatedAt.IsZero() {
		suite.Timestamp = e.Run.CreatedAt.UTC().Format(time.RFC3339)
	}
	for _, p := range []junitProperty{
		{"status", string(e.Status())}, {"verdict", e.Verdict}, {"run", e.Run.ID}, {"card", e.Run.Card},
		{"code", e.Code()}, {"app", e.Run.Options.App}, {"renderer", e.Run.Renderer.Fingerprint},
	} {
		if p.Value != "" {
			suite.Properties = append(suite.Properties, junitProperty{p.Name, oneLine(p.Value, junitLine)})
		}
	}
	// CI servers merge cases that have the same class and name.
	seen := map[string]int{}
	for i := range suite.Cases {
		test := &suite.Cases[i]
		if seen[test.Name]++; seen[test.Name] > 1 {
			test.Name = fmt.Sprintf("%s (%d)", test.Name, seen[test.Name])
		}
		test.Name, test.File = oneLine(test.Name, junitLine), oneLine(e.Source, junitLine)
		test.Class, test.Time = cmp.Or(test.File, suite.Name), cmp.Or(test.Time, "0")
	}
	return suite
}

func (e Entry) junitCases() []junitCase {
	cases := []junitCase{{Name: "journey", Time: seconds(e.Run.WallMS), Out: e.junitLog()}}
	explained := false
	for _, check := range e.Run.Checks {
		test := junitCase{Name: "check " + check.Name}
		if check.Status != evidence.Pass {
			explained = true
			test.Failure = outcome("check", fmt.Sprintf("expected %q, got %q", check.Expected, check.Actual),
				fmt.Sprintf("step %d\nexpected: %s\nactual:   %s", check.Step, check.Expected, check.Actual))
		}
		cases = append(cases, test)
	}
	for _, diff := range e.Baselines {
		test := junitCase{Name: "baseline " + diff.Name}
		if diff.Result == evidence.Different {
			explained = true
			test.Failure = outcome("baseline", diff.Reason, diff.Reason)
		} else if diff.Result != evidence.Same {
			test.Skipped = outcome("", diff.Reason, "")
		}
		cases = append(cases, test)
	}
	switch status := e.Status(); {
	case status == evidence.Errored:
		cases[0].Error = outcome(cmp.Or(e.Run.ErrorCode, string(status)), e.Reason(), e.Reason())
	case status == evidence.Stopped || status == evidence.Failed && !explained:
		cases[0].Failure = outcome(string(status), e.Reason(), e.Reason())
	case e.Problem != "":
		cases[0].Failure = outcome(string(status), e.Problem, e.Problem)
	}
	return cases
}

// junitLog breaks up double brackets, so that page text cannot pass for a
// directive such as [[ATTACHMENT|path]], which CI servers obey here.
func (e Entry) junitLog() string {
	var log strings.Builder
	line := func(format string, args ...any) {
		text := oneLine(fmt.Sprintf(format, args...), junitLine)
		log.WriteString(strings.ReplaceAll(text, "[[", `[\u005b`) + "\n")
	}
	for _, departure := range e.Departures() {
		line("with: %s", departure)
	}
	for i, step := range e.Run.Steps {
		line("step %d %s: %s", i+1, step.Status, e.stepText(i))
	}
	for _, miss := range e.Run.Misses {
		line("miss: %s", missLine(miss))
	}
	for _, entry := range e.consoleErrors() {
		line("error: %s", consoleLine(entry))
	}
	for _, warning := range e.Run.Warnings {
		line("warning: %s", warning)
	}
	if c := e.Comparison; c != nil {
		line("compared with run %s: %s %s", c.Before, c.Result, c.Reason)
	}
	return log.String()
}

func outcome(kind, message, text string) *junitOutcome {
	return &junitOutcome{Type: oneLine(kind, junitLine), Message: oneLine(message, junitLine), Text: legible(text)}
}

func seconds(ms int64) string { return fmt.Sprintf("%.3f", float64(ms)/1000) }
