// A table large enough that fetching a column of it is worth advice, with one skewed column.

/** No two regions are equally common, so their counts tell them apart. */
const REGIONS = Object.entries({ North: 60, South: 25, East: 10, West: 4, Islands: 1 }).flatMap(([region, percent]) =>
  Array<string>(percent).fill(region),
);

const ORDERS = Array.from({ length: 20_000 }, (_, at) => ({
  id: at + 1,
  region: REGIONS[(at * 37) % REGIONS.length],
  weight: (at * 7_919) % 1_000,
  amount: ((at * 104_729) % 90_001) - 5_000,
}));

export const ORDERS_CSV = ["id,region,weight,amount", ...ORDERS.map((order) => Object.values(order).join())].join("\n");

/** It asks for equality of `region` and sums of `amount`, and nothing of `weight`. */
export const WORKLOAD = `SELECT region, sum(amount) FROM orders GROUP BY region;
SELECT count(*) FROM orders WHERE region = 'North';`;

export const HEAVY_SQL = "SELECT sum(amount) AS total FROM orders WHERE weight > 700";

export const HEAVY_TOTAL = ORDERS.reduce((sum, { weight, amount }) => (weight > 700 ? sum + amount : sum), 0);

/** It keeps one row in a thousand and then sorts, which is where private padding pays. */
export const RARE_SQL = "SELECT id, amount\nFROM orders\nWHERE weight = 7\nORDER BY amount DESC";

export const RARE_ROWS = ORDERS.filter(({ weight }) => weight === 7)
  .sort((a, b) => b.amount - a.amount)
  .map(({ id, amount }) => `${id},${amount}`);
