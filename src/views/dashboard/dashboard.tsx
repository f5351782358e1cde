// The dashboard in ink: it holds the user's position, loads the open pane, and draws the screen.
import { Box, type Instance, render, Text, useInput } from "ink";
import { type ReactElement, useEffect, useMemo, useRef, useState } from "react";
import type { Problem } from "../../base/errors.js";
import type { Details } from "../../features/watch/details.js";
import type { Snapshot } from "../../features/watch/watch.js";
import type { ProductAnswers } from "../../operations/status.js";
import { problemView } from "../problems.js";
import { dim, printable } from "../style.js";
import { clipped } from "./fit.js";
import { afterKey, indexOf, keysOf, matching, type Position, START } from "./keys.js";
import { PANES, type Pane, PREVIEW } from "./panes.js";
import { productTable } from "./product-table.js";
import { type Content, contentOf, listScreen, paneScreen, type Screen, type Size } from "./screens.js";

export interface DashboardProps {
  /** Undefined until the project has been read once. */
  snapshot?: Snapshot;
  size: Size;
  details: Details;
  /** Makes a line safe to print, and colours it. */
  paint(line: string): string;
  problemOf(error: unknown): Problem;
  quit(): void;
}

const MIN_SIZE: Size = { columns: 40, rows: 12 };
/** Loading is delayed, so that holding a key down does not load every product on the way. */
const DEBOUNCE_MILLISECONDS = 60;
const NO_PRODUCTS: ProductAnswers[] = [];

/** While a pane reloads after a change, it keeps showing its previous lines. */
function useContent(
  { details, problemOf, size: { columns } }: DashboardProps,
  pane: Pane,
  product?: ProductAnswers,
): Content {
  const [loaded, setLoaded] = useState<{ id: string; pane: Pane; lines: string[]; isProse: boolean }>();
  useEffect(() => {
    if (!product) return;
    let isCurrent = true;
    const show = (lines: string[], isProse = pane.isProse ?? false): void => {
      if (isCurrent) setLoaded({ id: product.id, pane, lines, isProse });
    };
    const timer = setTimeout(async () => {
      try {
        show(await pane.lines(product, details));
      } catch (error) {
        show(problemView(problemOf(error)), true);
      }
    }, DEBOUNCE_MILLISECONDS);
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [details, problemOf, product, pane]);
  const own = loaded?.id === product?.id && loaded?.pane === pane ? loaded : undefined;
  return useMemo(
    () => contentOf(own?.lines ?? (pane === PREVIEW ? [] : [dim("Reading…")]), own?.isProse ?? false, columns),
    [own, pane, columns],
  );
}

function notice(text: string): Screen {
  return { lines: [text, dim("Press q to quit.")], bounds: { page: 1, top: 0, left: 0 } };
}

function Dashboard(props: DashboardProps): ReactElement {
  const { snapshot, size, paint, quit } = props;
  const [position, setPosition] = useState(START);
  // Several keys may come before the next render.
  const latest = useRef(position);
  const products = snapshot?.products ?? NO_PRODUCTS;
  const shown = useMemo(() => matching(products, position.filter), [products, position.filter]);
  const table = useMemo(() => productTable(shown, size.columns - 2), [shown, size.columns]);
  const product = position.pane === undefined ? undefined : products.find(({ id }) => id === position.selected);
  const pane = (product && PANES[position.pane ?? 0]) ?? PREVIEW;
  const content = useContent(props, pane, product ?? shown[indexOf(shown, position)]);

  const screenOf = (): Screen => {
    if (size.columns < MIN_SIZE.columns || size.rows < MIN_SIZE.rows) return notice("The terminal is too small.");
    if (!snapshot) return notice("Reading the project…");
    return product
      ? paneScreen(snapshot, product, content, position, size)
      : listScreen(snapshot, shown, table, content.lines, position, size);
  };
  const { lines, highlighted, bounds } = screenOf();

  useInput((input, pressed) => {
    for (const key of keysOf(input, pressed)) {
      // The open product may have been removed from the specs.
      const stillExists = products.some(({ id }) => id === latest.current.selected);
      const at: Position = stillExists ? latest.current : { ...latest.current, pane: undefined };
      const next = afterKey(at, key, products, bounds);
      if (!next) return quit();
      latest.current = next;
    }
    setPosition(latest.current);
  });

  // Only the selected id is inverted, so that its statuses keep their colours.
  const rows = lines.map((line, row) => {
    const text = clipped(line, size.columns);
    return { row, text, marked: row === highlighted ? text.indexOf(" ", 2) + 1 : 0 };
  });
  return (
    <Box flexDirection="column" width={size.columns}>
      {rows.map(({ row, text, marked }) => (
        <Text key={row} wrap="truncate">
          <Text inverse>{printable(text.slice(0, marked))}</Text>
          {paint(text.slice(marked)) || " "}
        </Text>
      ))}
    </Box>
  );
}

/** Writes the whole screen to `frames` each time it changes. */
export function showDashboard(
  first: DashboardProps,
  frames: NodeJS.WriteStream,
): { update(changes: Partial<DashboardProps>): void; instance: Instance } {
  let props = first;
  // With `debug`, ink writes whole frames. Otherwise it draws nothing under CI, and clears the scrollback when full.
  const options = { stdout: frames, debug: true, patchConsole: false, exitOnCtrlC: false };
  const instance = render(<Dashboard {...props} />, options);
  return {
    instance,
    update(changes) {
      props = { ...props, ...changes };
      instance.rerender(<Dashboard {...props} />);
    },
  };
}
