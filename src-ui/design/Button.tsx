import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";

type ButtonProps = ComponentProps<"button"> & {
  tone?: "plain" | "primary" | "quiet" | "danger";
  icon?: LucideIcon;
  busy?: boolean;
};

export function Button(props: ButtonProps): ReactNode {
  const { tone = "plain", icon: Icon, busy, disabled, className = "", children, ...rest } = props;
  return (
    <button type="button" className={`button ${tone} ${className}`} disabled={disabled || busy} {...rest}>
      {busy ? <LoaderCircle className="spinner" /> : Icon && <Icon />}
      {children}
    </button>
  );
}

export function IconButton({ label, className = "", ...rest }: ButtonProps & { label: string }): ReactNode {
  return <Button tone="quiet" className={`icon ${className}`} aria-label={label} title={label} {...rest} />;
}
