import type { UseQueryResult } from "@tanstack/react-query";
import type { VertexProgram } from "../../backend/generated";
import { useReply } from "../../backend/queries";

export const USUAL_PROGRAM = "eisenberg-noe";

export const usePrograms = (): UseQueryResult<VertexProgram[]> => useReply("vertexPrograms", {});

export const useProgram = (name: string | undefined): VertexProgram | undefined =>
  usePrograms().data?.find((own) => own.name === name);
