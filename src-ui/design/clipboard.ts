/** Takes a promise, because WebKit lets a page write the clipboard only in the key press or click itself. */
export async function copyText(text: Promise<string>): Promise<void> {
  const blob = text.then((ready) => new Blob([ready], { type: "text/plain" }));
  try {
    await navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })]);
  } catch {
    // For browsers with no ClipboardItem. If making the text failed, its own error is thrown here.
    await navigator.clipboard.writeText(await (await blob).text());
  }
}
