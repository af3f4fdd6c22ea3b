import type { Page } from "../values/page";

export const PAGE_ROWS = 256;
const KEPT_PAGES = 24;

export type FetchPage = (offset: number, limit: number) => Promise<Page>;

/**
 * The pages near what is on screen. One is fetched at a time, always for the latest position, so dragging the
 * scrollbar over a million rows queues nothing.
 */
export class Pages {
  error: unknown = null;
  private readonly pages = new Map<number, Page>();
  private readonly listeners = new Set<() => void>();
  private wanted = { first: 0, last: -1, rows: 0 };
  private fetching = false;
  private changes = 0;

  constructor(readonly fetch: FetchPage) {}

  readonly version = (): number => this.changes;

  readonly subscribe = (listener: () => void): (() => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };

  /** The page that holds a row, if that row has been fetched. */
  holding(row: number): Page | undefined {
    const page = this.pages.get(Math.floor(row / PAGE_ROWS));
    return page && row % PAGE_ROWS < page.rows ? page : undefined;
  }

  /** Rows `first` to `last` are on screen, of the `rows` that have arrived. */
  show(first: number, last: number, rows: number): void {
    this.wanted = { first, last, rows };
    void this.fill();
  }

  retry(): void {
    this.error = null;
    this.changed();
    void this.fill();
  }

  private nextMissing(): number | undefined {
    const { first, last, rows } = this.wanted;
    const from = Math.floor(first / PAGE_ROWS);
    const to = Math.floor(last / PAGE_ROWS);
    const onScreen = Array.from({ length: to - from + 1 }, (_, at) => from + at);
    // A page that was fetched while its rows were still arriving is short, and is fetched again.
    const isShort = (index: number) =>
      (this.pages.get(index)?.rows ?? 0) < Math.min(PAGE_ROWS, rows - index * PAGE_ROWS);
    return [...onScreen, to + 1, from - 1].find((index) => index >= 0 && isShort(index));
  }

  private async fill(): Promise<void> {
    if (this.fetching || this.error) return;
    this.fetching = true;
    try {
      for (let index; (index = this.nextMissing()) !== undefined;) {
        const expected = Math.min(PAGE_ROWS, this.wanted.rows - index * PAGE_ROWS);
        const page = await this.fetch(index * PAGE_ROWS, PAGE_ROWS);
        if (page.rows < expected) throw new Error("The engine sent fewer rows than it has counted.");
        this.pages.set(index, page);
        this.dropFarthest();
        this.changed();
      }
    } catch (error) {
      this.error = error;
      this.changed();
    } finally {
      this.fetching = false;
    }
  }

  private dropFarthest(): void {
    const distance = (index: number) => Math.abs(index - this.wanted.first / PAGE_ROWS);
    const byDistance = [...this.pages.keys()].sort((a, b) => distance(a) - distance(b));
    for (const index of byDistance.slice(KEPT_PAGES)) this.pages.delete(index);
  }

  private changed(): void {
    this.changes++;
    for (const listener of this.listeners) listener();
  }
}
