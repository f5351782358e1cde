// Reads every page into one scratch file of JSON Lines, holding one page at a time.
import { createHash } from "node:crypto";
import { type FileHandle, open } from "node:fs/promises";
import { type DataRaftError, MissingSource, unavailable } from "../../base/errors.js";
import { sha256 } from "../../base/hash.js";
import { withoutSecrets } from "../../base/secrets.js";
import { count, number } from "../../base/words.js";
import { shownName } from "../../formats/json/envelope.js";
import type { HttpSourceSpec } from "../../spec/schema/http.js";
import type { Context, Snapshot } from "../protocol.js";
import { NotFound, PageFailure } from "./failures.js";
import { PageFetcher } from "./fetch-page.js";
import { type Page, readPage } from "./page.js";
import { Paging } from "./paging.js";
import { withRetries } from "./retry.js";
import { check, withoutUser } from "./settings.js";
import { pageText } from "./text.js";

const DEFAULT_RETRIES = 3;
const DEFAULT_MAX_PAGES = 10_000;

class PageReader {
  readonly #fetcher: PageFetcher;
  readonly #paging: Paging;
  /** Maps each URL to its page number. The key is a hash, since a cursor can be long. */
  readonly #visited = new Map<string, number>();
  #page = 1;
  #bytes = 0;
  #lastPageHash = "";

  constructor(
    private readonly settings: HttpSourceSpec,
    private readonly signal: AbortSignal,
    private readonly file: FileHandle,
  ) {
    this.#fetcher = new PageFetcher(settings, signal);
    this.#paging = new Paging(settings, this.#fetcher.client.url);
  }

  #visit(url: URL): void {
    // A cursor that is kept on the server, such as Elasticsearch's scroll id, is the same for every page.
    if (this.settings.cursor_url) return;
    const key = sha256(url.href);
    const page = this.#visited.get(key) ?? this.#page;
    if (page < this.#page)
      throw new PageFailure(
        `is page ${number(page)} again: the paging is a loop`,
        "Check that next names the next page.",
      );
    this.#visited.set(key, page);
  }

  #write(lines: Buffer): Promise<void> {
    this.signal.throwIfAborted();
    this.#bytes += lines.length;
    return this.file.appendFile(lines);
  }

  /** Copies a page's rows. A server that ignores the paging parameter sends the same ones again. */
  async #copyRows(text: string): Promise<[page: Page, hash: string]> {
    const { rows, cursor_param, offset_param, page_param } = this.settings;
    const parameter = cursor_param ?? offset_param ?? page_param;
    const hash = createHash("sha256");
    const page = await readPage(text, rows, (lines) => {
      if (parameter) hash.update(lines);
      return this.#write(lines);
    });
    const digest = hash.digest("hex");
    if (parameter && page.rows && digest === this.#lastPageHash) {
      const remedy = `Check in the API's manual that it takes the parameter ${shownName(parameter)}.`;
      throw new PageFailure("has the same rows as the page before it", remedy);
    }
    return [page, digest];
  }

  /** Returns the next page's URL. */
  async #readOne(url: URL): Promise<URL | undefined> {
    const { charset, retries = DEFAULT_RETRIES, first_page_only } = this.settings;
    const before = this.#bytes;
    this.#visit(url);
    return withRetries(retries, this.signal, async () => {
      const answer = await this.#fetcher.get(url);
      this.#visit(answer.url);
      const text = await pageText(answer, charset);
      try {
        const [page, hash] = await this.#copyRows(text);
        const next = first_page_only ? undefined : this.#paging.after(answer, page);
        this.#lastPageHash = hash;
        return next;
      } catch (error) {
        // The next try writes these rows again.
        this.#bytes = before;
        await this.file.truncate(before);
        throw error;
      }
    });
  }

  #failure(error: PageFailure): DataRaftError {
    const source = withoutUser(withoutSecrets(this.settings.http)).replace(/[?#].*/s, "");
    const message = `Page ${number(this.#page)} of ${source} ${error.message}.`;
    if (!(error instanceof NotFound)) return unavailable(message, error.remedy);
    if (this.#page === 1) return new MissingSource(message, error.remedy);
    return unavailable(message, "The page before it links to it. Check next, or try again.");
  }

  async all(): Promise<void> {
    const { max_pages = DEFAULT_MAX_PAGES } = this.settings;
    try {
      for (let url = await this.#readOne(this.#fetcher.client.url); url; url = await this.#readOne(url)) {
        if (this.#page === max_pages) {
          const message = `leads to another, but max_pages allows ${count(max_pages, "page")}`;
          throw new PageFailure(message, "Raise max_pages, or ask the server for larger pages.");
        }
        this.#page++;
      }
    } catch (error) {
      throw error instanceof PageFailure ? this.#failure(error) : error;
    }
    // A file of zero bytes would be an error. One blank line is read as a table without rows.
    if (!this.#bytes) await this.#write(Buffer.from("\n"));
  }
}

export async function read(settings: HttpSourceSpec, context: Context): Promise<Snapshot> {
  const [problem] = check(settings);
  if (problem) {
    const message = `The setting ${problem.key} is wrong once the environment is filled in. ${problem.message}`;
    throw unavailable(message, problem.remedy);
  }
  const path = context.scratchFile("jsonl");
  const file = await open(path, "a");
  try {
    await new PageReader(settings, context.signal, file).all();
  } finally {
    await file.close();
  }
  return { files: [{ path, format: "jsonl" }] };
}
