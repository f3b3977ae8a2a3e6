package main

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// explainUsage wraps the flags in every help, and says what a flag's value should have been.
func explainUsage(root *cobra.Command) {
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), ".FlagUsages ", ".FlagUsagesWrapped 110 "))
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		invalid, ok := errors.AsType[*pflag.InvalidValueError](err)
		if !ok {
			return err
		}
		wanted := map[string]string{"int": "a whole number", "intSlice": "whole numbers", "float64": "a number", "bool": "true or false"}[invalid.GetFlag().Value.Type()]
		if wanted == "" {
			return err
		}
		return fmt.Errorf("--%s takes %s, not %q", invalid.GetFlag().Name, wanted, invalid.GetValue())
	})
}

// Cobra tells of a group of flags only in the text of its error.
var (
	flagsThatClash = regexp.MustCompile(`\[([^]]+)\] were all set$`)
	flagsToChoose  = regexp.MustCompile(`\[([^]]+)\] is required$`)
)

func plainGroupError(err error) error {
	if names := flagsThatClash.FindStringSubmatch(err.Error()); names != nil {
		return fmt.Errorf("--%s cannot be used together; give one of them", strings.ReplaceAll(names[1], " ", " and --"))
	}
	if names := flagsToChoose.FindStringSubmatch(err.Error()); names != nil {
		return fmt.Errorf("a flag is missing; give one of --%s", strings.ReplaceAll(names[1], " ", ", --"))
	}
	return err
}

// takes accepts from least to most arguments, any number when most is -1.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		usage := strings.TrimSuffix(cmd.UseLine(), " [flags]")
		switch {
		case len(args) < least:
			return fmt.Errorf("an argument is missing; write: %s", usage)
		case most >= 0 && len(args) > most:
			return fmt.Errorf("the argument %q is one too many; write: %s", args[most], usage)
		}
		return nil
	}
}
