import type { ReactNode } from "react";
import type { VertexProgram } from "../../backend/generated";
import { SelectField } from "../../design/SelectField";
import { useProgram, usePrograms } from "./programs";

type ProgramProps = { value: string; onChoose: (program: VertexProgram) => void };

export function ProgramField({ value, onChoose }: ProgramProps): ReactNode {
  const [programs, chosen] = [usePrograms().data, useProgram(value)];
  if (!programs) return null;
  return (
    <SelectField
      label="Program"
      hint={chosen?.summary}
      value={value}
      options={programs.map(({ name, title, answer }) => [name, `${title}: ${answer[1]}`])}
      onChoose={(name) => onChoose(programs.find((own) => own.name === name)!)}
    />
  );
}
