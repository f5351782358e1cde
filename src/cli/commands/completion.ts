import { Argument, type Command } from "commander";
import { SCRIPTS } from "../completion/scripts.js";
import { examples } from "../options.js";
import { print, printJson } from "../output.js";

// These commands do not use `setAction`, because it would load the engine each time the user presses Tab.
export function addCompletion(program: Command): void {
  const command = program
    .command("completion")
    .summary("print a shell completion script")
    .description("Print a script that adds tab completion for commands, options and ids to a shell.")
    .addArgument(new Argument("<shell>", "the shell to print the script for").choices(Object.keys(SCRIPTS)))
    .action((shell: keyof typeof SCRIPTS) =>
      program.opts().json ? printJson({ shell, script: SCRIPTS[shell] }) : print([SCRIPTS[shell]]),
    );
  examples(command, [
    ["completion bash > ~/.local/share/bash-completion/completions/dataraft", "Install for bash"],
    ["completion fish > ~/.config/fish/completions/dataraft.fish", "Install for fish"],
  ]);

  program
    .command("__complete", { hidden: true })
    .argument("<line>")
    .action(async (line: string) => {
      const { candidates } = await import("../completion/candidates.js");
      // `print` would escape the tabs.
      process.stdout.write((await candidates(program, line)).map((candidate) => `${candidate}\n`).join(""));
    });
}
