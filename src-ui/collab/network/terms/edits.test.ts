import { expect, test } from "vitest";
import type { Member, NetworkTerms, VertexProgram, VertexSource } from "../../../backend/generated";
import type { TableShape } from "../../mapping";
import { newQuestion, withCoordinator, withoutOwner, withOwner, withProgram, type TermsOfNetwork } from "./edits";
import { lackOf, newSource, withSourceForAll } from "./sources";

function program(name: string, columns: string, answer: string, rest: Partial<VertexProgram>): VertexProgram {
  const all = columns.split(" ").map((own): [string, string] => [own, ""]);
  const named = { name, title: name, summary: "", figures: all.slice(0, -3), edge: all.slice(-3) };
  const amounts = rest.leverage
    ? { unit: 1e6, protects: 1e9, leverage: 0.1 }
    : { unit: 0.01, protects: 1, leverage: 0 };
  const usual = { ...amounts, largest: 1e11, epsilon: 1, budget: 5 };
  return {
    ...named,
    usual,
    parameter: ["p", ""],
    answer: [answer, ""],
    leverage: null,
    boundsPenalties: false,
    ...rest,
  };
}

const DEBTS = program("debts", "assets debtor creditor amount", "shortfall", { leverage: "debts" });
const SHARES = program("shares", "assets issuer holder amount", "shortfall", { leverage: "v", boundsPenalties: true });
const OUTBREAK = program("outbreak", "people origin destination visitors", "infected", {});

const member = (name: string): Member => ({ name, identity: name, worker: "", mailbox: "", oblivious_at_home: false });
const source = (member: string): VertexSource => ({
  member,
  vertex: "books",
  edges: "loans",
  columns: { Debtor: "from", amount: "sum" },
});

const NETWORK: NetworkTerms = {
  ...{ program: "debts", coordinator: "R", collusion: 2, degree: 2, iterations: 2, updates: "never" },
  ...{ unit: 1000, largest: 1e6, protects: 5000, leverage: 0.3, penalty: 0 },
  buckets: [{ degree: 3, members: ["A", "B"] }],
  budget: { epsilon: 1, delta: 1e-6, renewed: "never" },
  sources: ["A", "B", "C"].map(source),
  questions: [
    { name: "shortfall", recipients: ["R", "A"], epsilon: 1, percent: [0, 100], shocked: ["A", "B"] },
    { name: "question_3", recipients: ["R"], epsilon: 0.5, percent: [0, 100], shocked: ["A"] },
  ],
};
const TERMS = { members: ["R", "A", "B", "C"].map(member), network: NETWORK } as TermsOfNetwork;

const OFFERED: TableShape[] = [
  { name: "Books", columns: ["Assets"] },
  { name: "loans", columns: ["from", "creditor", "sum"] },
];

test("another program about money keeps the amounts, and has a penalty only if it needs one", () => {
  const shares = withProgram(NETWORK, DEBTS, SHARES);
  expect(shares).toMatchObject({ program: "shares", unit: 1000, leverage: 0.3, penalty: 5000 });
  expect(shares.sources[0]?.columns).toEqual({ amount: "sum" });
  expect(shares.questions).toEqual(NETWORK.questions);
  expect(withProgram(shares, SHARES, DEBTS).penalty).toBe(0);
});

test("a program about people has no leverage and no shock, and money gets its leverage back", () => {
  const outbreak = withProgram(NETWORK, DEBTS, OUTBREAK);
  expect(outbreak).toMatchObject({ unit: 0.01, leverage: 0, questions: [{ name: "infected", shocked: [] }, {}] });
  expect(withProgram(outbreak, OUTBREAK, SHARES)).toMatchObject({ unit: 1e6, leverage: 0.1, penalty: 1e9 });
});

test("a member that goes leaves blocks that can be filled, and no question that shocks everybody", () => {
  const { collusion, sources, buckets, questions } = withoutOwner(TERMS, "A").network;
  expect([collusion, sources.length, buckets[0]?.members]).toEqual([1, 2, ["B"]]);
  expect(questions).toMatchObject([{ recipients: ["R"], shocked: ["B"] }, { shocked: ["A"] }]);
});

test("a new coordinator gives up its vertex, and the former gets one", () => {
  const { coordinator, sources, buckets } = withCoordinator(NETWORK, "B", source("R"));
  expect([coordinator, sources.map(({ member }) => member), buckets[0]?.members]).toEqual([
    "B",
    ["A", "C", "R"],
    ["A"],
  ]);
});

test("a member that joins takes the others' names only if its card has them all", () => {
  const joined = withOwner(TERMS, member("D"), newSource(NETWORK, "D", DEBTS, OFFERED));
  expect(joined.network.sources.at(-1)).toEqual(source("D"));
  expect(newSource(NETWORK, "D", DEBTS, OFFERED.slice(1))).toEqual({ member: "D", vertex: "", edges: "", columns: {} });
});

test("what a source lacks is known only where its tables are", () => {
  const unmapped = { ...source("A"), columns: {} };
  expect(lackOf(unmapped, DEBTS, OFFERED)).toBe("Needs a column for debtor");
  expect(lackOf(unmapped, DEBTS, undefined)).toBeNull();
  expect(lackOf({ ...unmapped, edges: "" }, DEBTS, undefined)).toBe("Needs a table of edges");
});

test("one mapping goes to all, but no table to a member that is known not to have it", () => {
  const model = { member: "A", vertex: "figures", edges: "loans", columns: { debtor: "who" } };
  const { sources } = withSourceForAll(NETWORK, model, (member) => (member === "B" ? OFFERED : undefined));
  expect(sources).toEqual([model, { ...model, member: "B", vertex: "books" }, { ...model, member: "C" }]);
});

test("a new question has a name of its own", () => {
  expect(newQuestion(NETWORK)).toMatchObject({ name: "question_4", recipients: ["R"], epsilon: 0.5 });
});
