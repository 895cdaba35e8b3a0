import type { ComponentProps } from "react";

type Props = { onText: (text: string) => void } & ComponentProps<"textarea">;

/** A box in a form, which Alt+Enter submits. */
export function PromptBox({ onText, ...rest }: Props) {
  return (
    <textarea
      {...rest}
      onChange={({ target }) => onText(target.value)}
      onKeyDown={(event) => {
        if (event.key !== "Enter" || !(event.altKey || event.ctrlKey || event.metaKey)) return;
        event.preventDefault();
        event.currentTarget.form?.requestSubmit();
      }}
    />
  );
}
