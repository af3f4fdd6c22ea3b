import type { ExportFormat } from "../backend/generated";

export type Format = { format: ExportFormat; label: string; extension: string };

export const FORMATS: Format[] = [
  { format: "xlsx", label: "Excel workbook", extension: "xlsx" },
  { format: "spreadsheetCsv", label: "CSV for spreadsheets", extension: "csv" },
  { format: "csv", label: "CSV for programs, text unaltered", extension: "csv" },
  { format: "json", label: "JSON", extension: "json" },
  { format: "parquet", label: "Parquet", extension: "parquet" },
  { format: "arrow", label: "Arrow", extension: "arrow" },
];
