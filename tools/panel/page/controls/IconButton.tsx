/** A button with an icon, whose label shows as a tooltip. */
import type { LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";

type Props = { label: string; icon: LucideIcon; hotkey?: string } & ComponentProps<"button">;

export function IconButton({ label, icon: Icon, hotkey, className = "", ...rest }: Props) {
  const title = hotkey ? `${label} (${hotkey})` : label;
  return (
    <button type="button" className={`icon ${className}`} aria-label={label} title={title} {...rest}>
      <Icon size={16} aria-hidden />
    </button>
  );
}
