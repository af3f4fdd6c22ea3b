import { Laptop, ShieldAlert, ShieldCheck, ShieldQuestion, type LucideIcon } from "lucide-react";
import type { Trust } from "../backend/generated";

type Look = { label: string; icon: LucideIcon; tone: "info" | "good" | "warning" };

export const TRUST: Record<Trust, Look> = {
  local: { label: "simulated", icon: Laptop, tone: "info" },
  simulated: { label: "simulated", icon: ShieldAlert, tone: "warning" },
  sgx: { label: "SGX", icon: ShieldCheck, tone: "good" },
  unverified: { label: "unverified", icon: ShieldQuestion, tone: "warning" },
};

export const LOCAL_SITE = "local";
