const FORMATS = "csv tsv tab psv txt xlsx xlsm xlsb xls ods json jsonl ndjson parquet arrow arrows feather ipc".split(
  " ",
);

/** The endings of the files that can be imported. */
export const DATA_EXTENSIONS: string[] = [...FORMATS, "gz", "zst"];

/** Hidden files and folders, Spark's markers and Excel's locks. */
export const isHidden = (name: string): boolean => /^(\.|_|~\$)/.test(name);

export function isDataFile(name: string): boolean {
  const unpacked = name.toLowerCase().replace(/\.(gz|zst)$/, "");
  return FORMATS.some((format) => unpacked.endsWith(`.${format}`));
}
