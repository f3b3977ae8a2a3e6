package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/reprobox/reprobox/api/client"
	"github.com/reprobox/reprobox/cmd/reprobox/internal/term"
)

func doctorCommand(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check that reprobox can work here, and say how to fix what cannot",
		Long: `Check the browser, fonts, sandbox, store, allowed hosts and the MCP server, and say how to
fix each problem. Exits 4 when one keeps reprobox from working; warnings exit 0.`,
		Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			var diagnosis client.Diagnosis
			api, err := c.connect(cmd.Context())
			if err == nil {
				diagnosis, err = api.Diagnose(cmd.Context())
			}
			if err != nil {
				diagnosis.Probes = []client.Probe{{Name: "appliance", Status: client.ProbeFail, Detail: err.Error()}}
			} else {
				diagnosis.Probes = append(diagnosis.Probes, probeMCP(cmd.Context(), c)...)
			}
			settings := client.Probe{Name: "config", Status: client.ProbeOK, Detail: cmp.Or(c.config.File, "no reprobox.json; using the defaults")}
			diagnosis.Probes = append([]client.Probe{settings}, diagnosis.Probes...)
			if err := c.print(diagnosis, func() { printDiagnosis(c.out, diagnosis) }); err != nil {
				return err
			}
			for _, probe := range diagnosis.Probes {
				if probe.Status == client.ProbeFail {
					return exitBroke
				}
			}
			return nil
		},
	}
	c.addJSONFlag(cmd)
	return cmd
}

func printDiagnosis(p *term.Printer, diagnosis client.Diagnosis) {
	for _, probe := range diagnosis.Probes {
		mark := term.Good("ok  ")
		switch probe.Status {
		case client.ProbeWarn:
			mark = term.Warn("warn")
		case client.ProbeFail:
			mark = term.Bad("fail")
		default:
		}
		p.Line("%s  %-9s  %s", mark, probe.Name, probe.Detail)
		if probe.Fix != "" {
			p.Line("                 fix: %s", probe.Fix)
		}
	}
}
