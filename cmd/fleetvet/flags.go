package main

import (
	"errors"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/resource"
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

// completeWith offers a flag's values to the shell.
func completeWith(command *cobra.Command, flag string, values ...string) {
	cobra.CheckErr(command.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)))
}
