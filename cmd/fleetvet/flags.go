package main

import (
	"errors"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/fleetvet/fleetvet/internal/spell"
)

// timeLimit is a flag that takes a duration above 0.
type timeLimit time.Duration

func (l *timeLimit) Type() string { return "duration" }

func (l *timeLimit) String() string { return time.Duration(*l).String() }

func (l *timeLimit) Set(text string) error {
	limit, err := time.ParseDuration(text)
	if err == nil && limit <= 0 {
		err = errors.New("--max-render-time must be above 0")
	}

	*l = timeLimit(limit)

	return err
}

// byteSize is a flag written as a Kubernetes quantity.
type byteSize int64

func (s *byteSize) Type() string { return "quantity" }

func (s *byteSize) String() string {
	return resource.NewQuantity(int64(*s), resource.BinarySI).String()
}

func (s *byteSize) Set(text string) error {
	quantity, err := resource.ParseQuantity(text)
	if size := quantity.AsApproximateFloat64(); err != nil || size < 1 || size > 1<<40 {
		return errors.New("want a number of bytes from 1 to 1Ti, such as 500k or 64Mi")
	}

	*s = byteSize(quantity.Value())

	return nil
}

// addChoice adds a flag that takes one of some words. An error calls such a word by the noun.
func addChoice[Word ~string](command *cobra.Command, word *Word, name, shorthand, noun, usage string, choices ...string) {
	command.Flags().FuncP(name, shorthand, usage, func(text string) error {
		if *word = Word(text); !slices.Contains(choices, text) {
			return errors.New(spell.Unknown(noun, text, choices))
		}

		return nil
	})
	completeWith(command, name, choices...)
}

// refuseFlags fails if one of the flags is given. The reason follows that flag's name.
func refuseFlags(command *cobra.Command, reason string, names ...string) error {
	if i := slices.IndexFunc(names, command.Flags().Changed); i >= 0 {
		return errors.New("--" + names[i] + " " + reason)
	}

	return nil
}

// completeWith offers a flag's values to the shell.
func completeWith(command *cobra.Command, flag string, values ...string) {
	cobra.CheckErr(command.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)))
}
