/** A `ref` for what a button leads to, which may appear off the screen. */
export function reveal(view: HTMLElement | null): void {
  view?.scrollIntoView({ block: "nearest" });
}
