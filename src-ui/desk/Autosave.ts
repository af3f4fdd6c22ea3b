export type SaveState = { kind: "saved" } | { kind: "saving" } | { kind: "failed"; error: unknown };

const PAUSE_MS = 250;
const RETRY_MS = 3_000;
/** Trying for ever would keep the workspace from locking when idle. A change or a flush tries again. */
const RETRIES = 5;

/** Writes the latest value soon after each change, one write at a time. Steady typing does not put it off. */
export class Autosave<T> {
  private unsaved: { value: T } | null = null;
  private timer: ReturnType<typeof setTimeout> | undefined;
  private writes = Promise.resolve();
  private failures = 0;

  constructor(
    private readonly write: (value: T) => Promise<unknown>,
    private readonly report: (state: SaveState) => void,
  ) {}

  change(value: T): void {
    if (!this.unsaved) this.report({ kind: "saving" });
    this.unsaved = { value };
    this.schedule(PAUSE_MS);
  }

  /** Ends when the latest value has been tried. A failure is reported, not thrown. */
  flush(): Promise<void> {
    this.unschedule();
    return (this.writes = this.writes.then(() => this.writeLatest()));
  }

  discard(): void {
    this.unschedule();
    this.unsaved = null;
  }

  private async writeLatest(): Promise<void> {
    const attempt = this.unsaved;
    if (!attempt) return;
    try {
      await this.write(attempt.value);
      this.failures = 0;
      if (this.unsaved !== attempt) return;
      this.unsaved = null;
      this.report({ kind: "saved" });
    } catch (error) {
      if (!this.unsaved) return;
      this.report({ kind: "failed", error });
      if (++this.failures <= RETRIES) this.schedule(RETRY_MS);
    }
  }

  private schedule(ms: number): void {
    this.timer ??= setTimeout(() => void this.flush(), ms);
  }

  private unschedule(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
  }
}
