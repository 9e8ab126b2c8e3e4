// Command fleetvet finds Kubernetes configuration that is accepted and then
// broken or silently changed.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fleetvet/fleetvet/internal/printable"
)

// exitCouldNotRun is apart from conftest's 1 and 2, so that a broken job never reads as findings.
const exitCouldNotRun = 3

// exitCode ends a command that has already said all it has to say.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit status %d", int(c)) }

func main() {
	os.Exit(run(os.Args[1:]))
}

func run(args []string) int {
	root := newRootCommand()
	root.SetArgs(args)

	err := root.ExecuteContext(context.Background())
	if err == nil {
		return 0
	}

	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}

	for line := range strings.SplitSeq(strings.TrimSpace(err.Error()), "\n") {
		fmt.Fprintln(os.Stderr, "fleetvet:", printable.Text(strings.TrimSpace(line)))
	}

	return exitCouldNotRun
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "fleetvet",
		Short:         "Find Kubernetes configuration that is accepted and then broken or silently changed",
		Version:       buildVersion(),
		SilenceUsage:  true,
		SilenceErrors: true,

		PersistentPreRunE: checkNamedPolicies,
	}
	root.AddCommand(
		newAuditCommand(),
		newCheckCommand(),
		newDiffCommand(),
		newEvalCommand(),
		newExportCommand(),
		newOPACommand(),
		newRenderCommand(),
		newRulesCommand(),
		newServeCommand(),
		newVerifyCommand(),
		newVersionCommand(),
	)

	return root
}
