import { LayoutDashboard, ListTree, SquareCode, type LucideIcon } from "lucide-react";
import type { Tab } from "../backend/generated";

export const REPORT_ICON = LayoutDashboard;

export const iconOf = ({ report, question }: Tab): LucideIcon =>
  report !== null ? REPORT_ICON : question ? ListTree : SquareCode;
