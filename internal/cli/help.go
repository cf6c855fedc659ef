package cli

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	urfave "github.com/urfave/cli/v3"

	"github.com/sweetspot/sweetspot/internal/report"
)

// This file lays out a command's help, with the flags that most people need first.

// mainFlags are those of each command.
var mainFlags = map[string][]string{
	"lab":     {"list", "o", "v"},
	"run":     {"p", "prepare", "max-time", "forecast", "o"},
	"load":    {"url", "p", "require", "max-time", "o"},
	"bench":   {"bench", "p", "forecast", "base", "o"},
	"report":  {"axis", "metric", "o"},
	"compare": {"fail-slower", "o"},
}

// setHelp gives a command its help. In full that describes every flag, and otherwise it only names the rarer ones.
func setHelp(c *urfave.Command, full bool) {
	var b strings.Builder
	fmt.Fprintf(&b, "sweetspot %s: %s\n\n  %s\n\n", c.Name, c.Usage, c.UsageText)

	rest := c.VisibleFlags()
	for _, name := range mainFlags[c.Name] {
		i := slices.IndexFunc(rest, func(f urfave.Flag) bool { return f.Names()[0] == name })
		b.WriteString(describeFlag(rest[i]))
		rest = slices.Delete(rest, i, i+1)
	}
	fmt.Fprintf(&b, "\n%s\n\n", c.Description)

	for _, heading := range []string{aboutWhat, aboutLength, aboutAnswer, aboutOutput} {
		var described, names []string
		for _, f := range rest {
			if f.(urfave.CategorizableFlag).GetCategory() == heading {
				described = append(described, describeFlag(f))
				names = append(names, "-"+f.Names()[0])
			}
		}
		switch {
		case len(names) == 0:
		case full:
			fmt.Fprintf(&b, "%s:\n%s\n", heading, strings.Join(described, ""))
		default:
			b.WriteString(hanging(heading+":", strings.Join(names, " ")))
		}
	}
	if !full {
		fmt.Fprintf(&b, "\nsweetspot help %s describes every flag.\n", c.Name)
	}
	c.CustomHelpTemplate = "{{" + strconv.Quote(strings.TrimSpace(b.String())+"\n") + "}}"
}

// describeFlag returns a flag's lines. The word of its usage that is in backquotes stands for its value.
func describeFlag(f urfave.Flag) string {
	usage := f.(urfave.DocGenerationFlag).GetUsage()
	label := "  -" + f.Names()[0]
	if parts := strings.Split(usage, "`"); len(parts) > 1 {
		label += " " + parts[1]
	}
	return hanging(label, strings.ReplaceAll(usage, "`", ""))
}

// hanging sets text in a column to the right of a label.
func hanging(label, text string) string {
	const column = 25
	lines := report.Wrap(text, report.Width-column)
	return fmt.Sprintf("%-*s %s\n", column-1, label, strings.Join(lines, "\n"+strings.Repeat(" ", column)))
}
