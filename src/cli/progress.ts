// Shows progress on stderr, but only after a delay, so that short commands print none.
import type { Progress } from "../pipeline/shared/progress.js";
import type { ProgressState } from "../views/live-progress.js";
import { print } from "./output.js";

const LIVE_AFTER_MILLISECONDS = 1000;
const PLAIN_AFTER_MILLISECONDS = 5000;

export class ProgressDisplay {
  readonly #state: ProgressState = { started: performance.now(), total: 0, done: 0, unit: "products" };
  readonly #finished = new Set<string>();
  readonly #timer: NodeJS.Timeout;
  #isPlain = false;
  #isStopped = false;
  #live?: Promise<(() => void) | undefined>;

  constructor() {
    // Under CI, ink would print nothing until the end.
    const isLive = process.stderr.isTTY && process.env.TERM !== "dumb" && !process.env.CI;
    this.#timer = setTimeout(
      () => (isLive ? this.#showLive() : this.#showPlain()),
      isLive ? LIVE_AFTER_MILLISECONDS : PLAIN_AFTER_MILLISECONDS,
    );
  }

  #showLive(): void {
    // React's production build loads and renders in half the time.
    process.env.NODE_ENV ??= "production";
    this.#live = import("../views/live-progress.js").then(({ showProgress }) =>
      this.#isStopped ? undefined : showProgress(this.#state, process.stderr),
    );
  }

  #showPlain(): void {
    this.#isPlain = true;
    const { product, doing } = this.#state;
    if (product) print([`${product}: ${doing}`], process.stderr);
  }

  update = (event: Progress): void => {
    if (event.type === "plan") this.#state.total = event.products.length;
    else if (event.type === "done")
      this.#state.done = Math.min(this.#state.total, this.#finished.add(event.report.id).size);
    else {
      const { product } = event;
      if (event.type === "step") Object.assign(this.#state, { product, doing: event.doing });
      else
        Object.assign(this.#state, {
          product,
          doing: `publishing ${event.businessDate}`,
          done: event.done,
          total: event.total,
          unit: "dates",
        });
      if (this.#isPlain) this.#showPlain();
    }
  };

  async stop(): Promise<void> {
    this.#isStopped = true;
    clearTimeout(this.#timer);
    (await this.#live)?.();
  }
}
