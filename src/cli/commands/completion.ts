import { Argument, type Command } from "commander";
import { SCRIPTS } from "../completion/scripts.js";
import { examples } from "../options.js";
import { print, printJson } from "../output.js";

// These go without `perform`, which would load the engine at every press of Tab.
export function addCompletion(program: Command): void {
  const command = program
    .command("completion")
    .description("print a script that completes commands, options and ids in a shell")
    .addArgument(new Argument("<shell>").choices(Object.keys(SCRIPTS)))
    .action((shell: keyof typeof SCRIPTS) =>
      program.opts().json ? printJson({ shell, script: SCRIPTS[shell] }) : print([SCRIPTS[shell]]),
    );
  examples(command, [
    ["completion bash > ~/.local/share/bash-completion/completions/dataraft", "For every new bash"],
    ["completion fish > ~/.config/fish/completions/dataraft.fish", "For every new fish"],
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
