import { expect, test } from "vitest";
import { PAGE_ROWS, Pages } from "./Pages";

const settled = () => new Promise((resolve) => setTimeout(resolve));

function pagesOver(run: { rows: number }): { pages: Pages; fetched: number[] } {
  const fetched: number[] = [];
  const pages = new Pages((offset, limit) => {
    fetched.push(offset / PAGE_ROWS);
    return Promise.resolve({ rows: Math.max(0, Math.min(limit, run.rows - offset)), kinds: [], cell: () => null });
  });
  return { pages, fetched };
}

test("positions that were scrolled past are never fetched", async () => {
  const { pages, fetched } = pagesOver({ rows: 1e6 });
  for (const page of [0, 100, 200, 300]) pages.show(page * PAGE_ROWS, page * PAGE_ROWS + 20, 1e6);
  await settled();
  expect(fetched).toEqual([0, 300, 301, 299]);
});

test("a page is fetched again when more of its rows have arrived", async () => {
  const run = { rows: 10 };
  const { pages } = pagesOver(run);
  pages.show(0, 9, run.rows);
  await settled();
  expect(pages.holding(10)).toBeUndefined();
  run.rows = 50;
  pages.show(0, 20, run.rows);
  await settled();
  expect(pages.holding(10)?.rows).toBe(50);
});

test("far pages are dropped", async () => {
  const { pages } = pagesOver({ rows: 1e6 });
  for (let row = 0; row <= 20_000; row += 1_000) {
    pages.show(row, row + 20, 1e6);
    await settled();
  }
  expect([pages.holding(0), pages.holding(20_000)?.rows]).toEqual([undefined, PAGE_ROWS]);
});

test("missing rows are an error that can be retried, not an endless loop", async () => {
  const run = { rows: 0 };
  const { pages, fetched } = pagesOver(run);
  pages.show(0, 9, 10);
  await settled();
  expect([String(pages.error), fetched]).toEqual([expect.stringContaining("fewer rows"), [0]]);
  run.rows = 10;
  pages.retry();
  await settled();
  expect([pages.error, pages.holding(9)?.rows]).toEqual([null, 10]);
});
