// One project in the editor: its unsaved texts, its latest analysis, and the problems that the editor shows.

import { resolve } from "node:path";
import { setImmediate, setTimeout } from "node:timers/promises";
import { projectPath } from "../base/files.js";
import { analyse, type Repetition } from "../project/analyse.js";
import { CachedSource } from "../project/cached-source.js";
import { Session } from "../project/session.js";
import { PROJECT_FILE, readFile, type SpecSource, withBuffers } from "../project/source.js";
import { Diagnostics, type SourceFile } from "../spec/diagnostic.js";
import type { ReadOptions } from "../spec/read-configuration.js";
import { adapterNotice, checkEnvironment, environmentsOf, problemsIn } from "./check.js";
import { startOf } from "./names.js";
import type { Problem } from "./problems.js";
import { ProjectNames } from "./project-names.js";

/** If a check takes more milliseconds than this, the edited file's problems are shown before the others. */
const EARLY_REPORT_AFTER = 80;

export interface Host {
  options: ReadOptions;
  /** The unsaved texts, by absolute path. */
  buffers(): Record<string, string>;
  /** `problems` are all those of the project, or with `only`, those of that file. */
  report(project: OpenProject, problems: readonly Problem[], only?: string): void;
}

/** The project's files at one moment. */
class Snapshot {
  readonly source: SpecSource;
  readonly #files = new Map<string, SourceFile | undefined>();

  constructor(disk: SpecSource, buffers: Record<string, string>) {
    this.source = withBuffers(disk, buffers);
  }

  readonly fileOf = (path: string): SourceFile | undefined => {
    const { source } = this;
    if (!this.#files.has(path)) this.#files.set(path, readFile(source, resolve(source.root, path), new Diagnostics()));
    return this.#files.get(path);
  };
}

export class OpenProject {
  readonly #disk: CachedSource;
  readonly #session = new Session();
  /** For texts that the user has not written, so that they do not change the definitions of the other session. */
  readonly #trialSession = new Session(this.#session);
  #names?: ProjectNames;
  #trial: Promise<unknown> = Promise.resolve();
  /** The edited file, if it had a problem when its own products were bound. */
  #failingEarly?: string;
  #running?: AbortController;
  #finished: Promise<void> = Promise.resolve();
  /** The files that the problems were found in. */
  snapshot: Snapshot;
  problems: readonly Problem[] = [];

  constructor(
    readonly root: string,
    private readonly host: Host,
  ) {
    this.#disk = new CachedSource(root);
    this.snapshot = new Snapshot(this.#disk, {});
  }

  /** Starts a check, and stops the one that is running. `edited` is the absolute path of the file that changed. */
  check(edited?: string): void {
    this.#running?.abort();
    this.#running = new AbortController();
    const { signal } = this.#running;
    this.#finished = this.#finished.then(async () => {
      // Keystrokes that have arrived together need one check.
      await setImmediate();
      if (!signal.aborted) await this.#check(signal, edited && projectPath(this.root, edited));
    });
  }

  checkIfDiskChanged(): void {
    if (this.#disk.refresh()) this.check();
  }

  async close(): Promise<void> {
    this.#running?.abort();
    await Promise.all([this.#finished, this.#trial]);
    this.#session.close();
  }

  /** The edited file need not wait for the products downstream, for the tests, or for the other environments. */
  #focusOn(path: string, diagnostics: Diagnostics, isWanted: () => boolean): Repetition["focus"] {
    const due = performance.now() + EARLY_REPORT_AFTER;
    const isOwn = ({ found }: Problem): boolean => found.file === path;
    const onBound = async (): Promise<void> => {
      const wasFailing = this.#failingEarly === path;
      this.#failingEarly = problemsIn(diagnostics).some(isOwn) ? path : undefined;
      // A problem that only a later check finds would disappear and come back with each keystroke.
      if (!wasFailing && !this.#failingEarly && this.problems.some(isOwn)) return;
      await setTimeout(Math.max(0, due - performance.now()));
      if (isWanted()) this.host.report(this, problemsIn(diagnostics), path);
    };
    return { path, onBound };
  }

  async #check(signal: AbortSignal, edited?: string): Promise<void> {
    const snapshot = new Snapshot(this.#disk, this.host.buffers());
    this.snapshot = snapshot;
    let problems: Problem[] = [];
    let isRunning = true;
    try {
      for (const [index, env] of environmentsOf(snapshot.source, this.host.options).entries()) {
        const [diagnostics, options] = [new Diagnostics(), { ...this.host.options, env }];
        const isWanted = (): boolean => isRunning && !signal.aborted;
        const focus = edited && !index ? this.#focusOn(edited, diagnostics, isWanted) : undefined;
        const result = await checkEnvironment(snapshot.source, diagnostics, options, {
          session: this.#session,
          signal,
          focus,
        });
        if (signal.aborted) return;
        if (!index) this.#names = new ProjectNames(result.analysis, snapshot.fileOf, this.#names);
        const own = result.problems.map((problem) => ({
          ...problem,
          environment: index && !problem.level ? env : undefined,
        }));
        problems = [...own, ...adapterNotice(result.analysis, options)];
        if (problems.some(({ level = "error" }) => level === "error")) break;
        await setImmediate();
      }
    } catch (error) {
      const diagnostics = new Diagnostics();
      diagnostics.reportError(startOf({ path: PROJECT_FILE, text: "" }), error);
      problems = problemsIn(diagnostics);
    } finally {
      isRunning = false;
    }
    if (signal.aborted) return;
    this.problems = problems;
    this.host.report(this, problems);
  }

  /** Waits until the latest edit has been checked. */
  async names(): Promise<ProjectNames> {
    const awaited = this.#finished;
    await awaited;
    if (awaited !== this.#finished) return this.names();
    return this.#names ?? this.namesWith();
  }

  /** The names as they would be with this text in the file. */
  async namesWith(file?: SourceFile): Promise<ProjectNames> {
    const buffers = { ...this.host.buffers(), ...(file && { [resolve(this.root, file.path)]: file.text }) };
    const { source, fileOf } = new Snapshot(this.#disk, buffers);
    const [env] = environmentsOf(source, this.host.options);
    const options = { ...this.host.options, env };
    const trial = this.#trial.then(() => analyse(source, new Diagnostics(), options, { session: this.#trialSession }));
    this.#trial = trial.catch(() => undefined);
    return new ProjectNames(await trial, fileOf, this.#names);
  }
}
