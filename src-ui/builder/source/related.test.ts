import { expect, test } from "vitest";
import { relatedTables } from "./related";

const table = (name: string, ...targets: string[]) => ({
  name,
  policy: { columns: targets.map((references) => ({ references })) },
});

test("a table is related by a reference in either direction, whatever its letter case", () => {
  const tables = [
    table("customers"),
    table("lines", "Orders.id", "products.id"),
    table("notes", "orders_old.id"),
    table("orders", "customers.id", "orders.id"),
    table("products"),
  ];
  const related = relatedTables(tables, [{ kind: "data", source: { kind: "table", name: "orders" } }]);
  expect(related.map(({ name }) => name)).toEqual(["customers", "lines"]);
});
