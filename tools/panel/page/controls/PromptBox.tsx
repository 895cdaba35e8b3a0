/** A textarea for a prompt. Alt+Enter submits its form. */
import type { ComponentProps } from "react";

type Props = { onText: (text: string) => void } & ComponentProps<"textarea">;

export function PromptBox({ onText, ...rest }: Props) {
  return (
    <textarea
      {...rest}
      onChange={({ target }) => onText(target.value)}
      onKeyDown={(event) => {
        if (event.key !== "Enter" || !(event.altKey || event.ctrlKey || event.metaKey)) return;
        event.preventDefault();
        // Submit by clicking the button, so that clickGuard applies. A key that is held down counts once.
        if (!event.repeat) event.currentTarget.form?.querySelector<HTMLElement>("button.primary")?.click();
      }}
    />
  );
}
