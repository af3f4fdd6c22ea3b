// Changes to a network's terms. Each keeps them within what the engine accepts, where that takes no guess.
import type {
  AgreementTerms,
  Member,
  NetworkQuestion,
  NetworkTerms,
  VertexProgram,
  VertexSource,
} from "../../../backend/generated";
import { sameName, without } from "../../../backend/names";
import { mappingOf } from "../../mapping";

export type TermsOfNetwork = AgreementTerms & { network: NetworkTerms };

export const isOfNetwork = (terms: AgreementTerms): terms is TermsOfNetwork => Boolean(terms.network);

/** The members that have a vertex. */
export const ownersOf = ({ members, network }: TermsOfNetwork): string[] =>
  without(
    members.map(({ name }) => name),
    network.coordinator,
  );

export function withProgram(network: NetworkTerms, from: VertexProgram | undefined, to: VertexProgram): NetworkTerms {
  const isMoney = to.leverage !== null;
  const { unit, largest, protects, leverage } = from && isMoney === (from.leverage !== null) ? network : to.usual;
  const isTaken = network.questions.some(({ name }) => sameName(name, to.answer[0]));
  return {
    ...network,
    ...{ unit, largest, protects, leverage },
    program: to.name,
    penalty: to.boundsPenalties ? network.penalty || protects : 0,
    sources: network.sources.map((own) => ({ ...own, columns: mappingOf(own.columns, [...to.figures, ...to.edge]) })),
    questions: network.questions.map((own) => ({
      ...own,
      name: own.name === from?.answer[0] && !isTaken ? to.answer[0] : own.name,
      shocked: isMoney ? own.shocked : [],
    })),
  };
}

function withoutVertex(network: NetworkTerms, name: string): NetworkTerms {
  // With nobody named, a question would shock everybody. So the last name stays, for the engine to point out.
  const spared = (shocked: string[]) => (without(shocked, name).length > 0 ? without(shocked, name) : shocked);
  return {
    ...network,
    sources: network.sources.filter(({ member }) => !sameName(member, name)),
    buckets: network.buckets.map((own) => ({ ...own, members: without(own.members, name) })),
    questions: network.questions.map((own) => ({ ...own, shocked: spared(own.shocked) })),
  };
}

/** `source` is for the former coordinator, which now has a vertex. */
export function withCoordinator(network: NetworkTerms, coordinator: string, source: VertexSource): NetworkTerms {
  return { ...withoutVertex({ ...network, sources: [...network.sources, source] }, coordinator), coordinator };
}

export function withOwner(terms: TermsOfNetwork, member: Member, source: VertexSource): TermsOfNetwork {
  return {
    ...terms,
    members: [...terms.members, { ...member, oblivious_at_home: false }],
    network: { ...terms.network, sources: [...terms.network.sources, source] },
  };
}

export function withoutOwner(terms: TermsOfNetwork, name: string): TermsOfNetwork {
  const members = terms.members.filter((own) => !sameName(own.name, name));
  const rest = withoutVertex(terms.network, name);
  const questions = rest.questions.map((own) => ({ ...own, recipients: without(own.recipients, name) }));
  // A block has one member more, and the coordinator is in none.
  const collusion = Math.max(1, Math.min(rest.collusion, members.length - 2));
  return { ...terms, members, network: { ...rest, questions, collusion } };
}

export function newQuestion(
  { questions, coordinator, budget }: NetworkTerms,
  program?: VertexProgram,
): NetworkQuestion {
  let number = questions.length + 1;
  while (questions.some(({ name }) => sameName(name, `question_${number}`))) number++;
  const epsilon = questions.at(-1)?.epsilon ?? program?.usual.epsilon ?? budget.epsilon;
  return { name: `question_${number}`, recipients: [coordinator], epsilon, percent: [0, 100], shocked: [] };
}
