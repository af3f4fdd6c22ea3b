// Arrow JS gives decimals unscaled and times as floating milliseconds, so cells are read from the raw buffers.
import { DataType, makeVector, Precision, RecordBatchReader, type Data } from "apache-arrow";
import { decimalText, float32Text, float64Text, signedInteger } from "./numbers";
import { dateText, timestampText, timeText } from "./times";

/** How a column is aligned, and whether a spreadsheet could take it for a formula. */
export type ValueKind = "number" | "text" | "other";

export type Page = {
  rows: number;
  kinds: ValueKind[];
  /** A cell's exact text, or null for NULL. */
  cell: (row: number, column: number) => string | null;
  isPartial?: (row: number, column: number) => boolean;
};

// By default a decoder drops a byte order mark, which here is part of the value.
const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });

function reader(data: Data): (row: number) => string {
  const type: unknown = data.type;
  const values: unknown = data.values;
  const number = (row: number) => (values as Float64Array)[row]!;
  const ticks = (row: number) => BigInt((values as BigInt64Array)[row]!);
  const bytes = (row: number) => {
    const offsets = data.valueOffsets as Int32Array;
    return (values as Uint8Array).subarray(offsets[row], offsets[row + 1]);
  };

  if (DataType.isUtf8(type)) return (row) => utf8.decode(bytes(row));
  if (DataType.isBinary(type)) {
    return (row) => `\\x${Array.from(bytes(row), (byte) => byte.toString(16).padStart(2, "0")).join("")}`;
  }
  if (DataType.isFloat(type)) {
    return (row) => (type.precision === Precision.SINGLE ? float32Text : float64Text)(number(row));
  }
  if (DataType.isDecimal(type)) {
    const width = type.bitWidth / 32;
    const words = (row: number) => (values as Uint32Array).subarray(row * width, (row + 1) * width);
    return (row) => decimalText(signedInteger(words(row)), type.scale);
  }
  if (DataType.isDate(type)) return (row) => dateText(number(row));
  // Arrow numbers its units from seconds (0) to nanoseconds (3).
  if (DataType.isTime(type)) return (row) => timeText(ticks(row), 3 * type.unit);
  if (DataType.isTimestamp(type))
    return (row) => timestampText(ticks(row), 3 * type.unit) + (type.timezone ? " UTC" : "");
  const vector = makeVector(data);
  return (row) => String(vector.get(row));
}

function kindOf(type: unknown): ValueKind {
  if (DataType.isInt(type) || DataType.isFloat(type) || DataType.isDecimal(type)) return "number";
  return DataType.isUtf8(type) ? "text" : "other";
}

/** Goes by position throughout: names can repeat, and Arrow JS's schema then confuses their types. */
export function decodePage(stream: Uint8Array): Page {
  const batches = [...RecordBatchReader.from(stream)].map(({ numRows, data }) => ({
    rows: numRows,
    columns: data.children.map((column) => ({ column, read: reader(column) })),
  }));
  return {
    rows: batches.reduce((sum, batch) => sum + batch.rows, 0),
    kinds: batches[0]?.columns.map(({ column }) => kindOf(column.type)) ?? [],
    cell(row, at) {
      for (const { rows, columns } of batches) {
        if (row < rows) {
          const { column, read } = columns[at]!;
          return DataType.isNull(column.type) || !column.getValid(row) ? null : read(row);
        }
        row -= rows;
      }
      throw new RangeError("The page has no such row.");
    },
  };
}
