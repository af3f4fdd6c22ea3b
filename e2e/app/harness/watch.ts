import type { Page } from "@playwright/test";

/** A list that grows with each request to another origin, each breach of the page's policy, and each thing thrown. */
export function watch(page: Page, origins: () => string[], mayThrow = () => false) {
  const faults: string[] = [];
  page.context().on("request", (request) => {
    const { origin, protocol } = new URL(request.url());
    if (protocol !== "data:" && !origins().includes(origin)) faults.push(`request to ${request.url()}`);
  });
  page.on("pageerror", (error) => mayThrow() || faults.push(error.stack || error.message));
  page.on("console", (message) => message.text().includes("Content Security Policy") && faults.push(message.text()));
  return faults;
}
