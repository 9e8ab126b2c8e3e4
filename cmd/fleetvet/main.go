// Command fleetvet finds Kubernetes configuration that is accepted and then
// broken or silently changed.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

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

	printError(err)

	return exitCouldNotRun
}

func printError(err error) {
	for line := range strings.SplitSeq(strings.TrimSpace(err.Error()), "\n") {
		fmt.Fprintln(os.Stderr, "fleetvet:", printable.Text(strings.TrimSpace(line)))
	}
}

// cancelOnSignal lets an interrupted command clean up after itself. A second signal ends it at once.
func cancelOnSignal(command *cobra.Command) (stop func()) {
	ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	context.AfterFunc(ctx, stop)
	command.SetContext(ctx)

	return stop
}

// orWorkDir returns the paths, or the working directory if there are none.
func orWorkDir(paths []string) []string {
	if len(paths) == 0 {
		return []string{"."}
	}

	return paths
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
		newFetchCommand(),
		newOPACommand(),
		newRenderCommand(),
		newRulesCommand(),
		newServeCommand(),
		newVerifyCommand(),
		newVersionCommand(),
	)

	groupFlags(root)

	return root
}
