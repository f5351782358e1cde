// The live progress view. Loading ink takes longer than a small run, so it is loaded only for long runs in a terminal.
import { Box, render, Text } from "ink";
import { type ReactElement, useEffect, useState } from "react";
import { escapeControls } from "./style.js";

export interface ProgressState {
  started: number;
  total: number;
  done: number;
  /** What `total` counts. */
  unit: string;
  /** What is being done now. */
  product?: string;
  doing?: string;
}

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const BAR_WIDTH = 20;

function Progress({ state }: { state: ProgressState }): ReactElement {
  const [frame, setFrame] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setFrame((last) => last + 1), 100);
    return () => clearInterval(timer);
  }, []);
  const { started, total, done, unit, product, doing = "starting" } = state;
  const filled = total ? Math.round((BAR_WIDTH * done) / total) : 0;
  const seconds = `${((performance.now() - started) / 1000).toFixed(1)} s`;
  return (
    <Box flexDirection="column">
      <Text wrap="truncate">
        <Text color="cyan">{SPINNER[frame % SPINNER.length]}</Text> <Text bold>{product}</Text> {escapeControls(doing)}
      </Text>
      <Text dimColor wrap="truncate">
        {"  "}
        {total
          ? `${"█".repeat(filled)}${"░".repeat(BAR_WIDTH - filled)} ${done} of ${total} ${unit}, ${seconds}`
          : seconds}
      </Text>
    </Box>
  );
}

/** Shows `state` as it changes. Returns a function that removes the view. */
export function showProgress(state: ProgressState, stream: NodeJS.WriteStream): () => void {
  const view = render(<Progress state={state} />, { stdout: stream, patchConsole: false, exitOnCtrlC: false });
  return () => {
    view.rerender(<Box />);
    view.clear();
    view.unmount();
  };
}
