/** The endings of the files that can be imported. */
export const DATA_EXTENSIONS: string[] =
  "csv tsv tab psv txt xlsx xlsm xlsb xls ods json jsonl ndjson parquet arrow arrows feather ipc gz zst".split(" ");

/** Leaves out what else a folder holds, such as hidden files and Excel's lock files. */
export function isDataFile(name: string): boolean {
  return !/^(\.|_|~\$)/.test(name) && DATA_EXTENSIONS.some((extension) => name.toLowerCase().endsWith(`.${extension}`));
}
