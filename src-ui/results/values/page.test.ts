import * as arrow from "apache-arrow";
import { expect, test } from "vitest";
import { decodePage } from "./page";

function batchOf(children: arrow.Data[]): arrow.RecordBatch {
  const fields = children.map(({ type }, at) => new arrow.Field(`c${at}`, type, true));
  return new arrow.RecordBatch(new arrow.Schema(fields), arrow.makeData({ type: new arrow.Struct(fields), children }));
}

const streamOf = (...batches: arrow.RecordBatch[]) => arrow.tableToIPC(new arrow.Table(batches), "stream");
const built = (values: unknown[], type: arrow.DataType) => arrow.vectorFromArray(values, type).data[0]!;

function cells(column: arrow.Data): (string | null)[] {
  const page = decodePage(streamOf(batchOf([column])));
  return Array.from({ length: page.rows }, (_, row) => page.cell(row, 0));
}

test("integers and decimals are exact", () => {
  expect(cells(built([2n ** 63n - 1n, null], new arrow.Int64()))).toEqual(["9223372036854775807", null]);
  expect(cells(built([2n ** 64n - 1n], new arrow.Uint64()))).toEqual(["18446744073709551615"]);
  const words = new Uint32Array(new BigInt64Array([-1250n, -1n, 0n, 1n]).buffer);
  const decimals = arrow.makeData({ type: new arrow.Decimal(2, 38, 128), length: 2, data: words });
  expect(cells(decimals)).toEqual(["-12.50", "184467440737095516.16"]);
});

test("times are exact, and those with a zone are in UTC", () => {
  const data = new BigInt64Array([-1n]);
  expect(cells(arrow.makeData({ type: new arrow.TimestampNanosecond(), data }))).toEqual([
    "1969-12-31 23:59:59.999999999",
  ]);
  expect(cells(arrow.makeData({ type: new arrow.TimestampSecond("+02:00"), data }))).toEqual([
    "1969-12-31 23:59:59 UTC",
  ]);
  expect(cells(arrow.makeData({ type: new arrow.DateDay(), data: new Int32Array([19_782]) }))).toEqual(["2024-02-29"]);
});

test("NULL differs from empty text and from the word", () => {
  expect(cells(built([null, "", "NULL", "\uFEFFx"], new arrow.Utf8()))).toEqual([null, "", "NULL", "\uFEFFx"]);
  expect(cells(built([null], new arrow.Null()))).toEqual([null]);
  expect(cells(built([true, null, false], new arrow.Bool()))).toEqual(["true", null, "false"]);
  expect(cells(built([new Uint8Array([0, 255])], new arrow.Binary()))).toEqual(["\\x00ff"]);
});

test("rows run on from one batch to the next", () => {
  const batch = (values: number[]) => batchOf([built(values, new arrow.Int32())]);
  const page = decodePage(streamOf(batch([1, 2]), batch([3])));
  expect([page.rows, page.cell(1, 0), page.cell(2, 0)]).toEqual([3, "2", "3"]);
});
