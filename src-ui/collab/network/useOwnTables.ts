import { useReply } from "../../backend/queries";
import { shapeOf, type TableShape } from "../mapping";

export function useOwnTables(): TableShape[] | undefined {
  const tables = useReply("tables", {}).data?.filter(({ owner }) => owner === null);
  return tables?.map(({ name, policy }) => shapeOf(name, policy.columns));
}
