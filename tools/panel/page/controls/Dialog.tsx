import { type PropsWithChildren, useId, useLayoutEffect, useRef } from "react";

/** A modal dialog, open for as long as it is rendered. Esc calls `close`. */
export function Dialog({ title, close, children }: PropsWithChildren<{ title: string; close: () => void }>) {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  useLayoutEffect(() => {
    const shown = dialog.current;
    shown?.showModal();
    // Closing it, and not only removing it, gives the focus back.
    return () => shown?.close();
  }, []);
  return (
    <dialog ref={dialog} aria-labelledby={heading} onClose={close}>
      <h2 id={heading}>{title}</h2>
      {children}
    </dialog>
  );
}

/** Says why a dialog's request failed. */
export const Problem = (props: PropsWithChildren) => <div className="problem" role="alert" {...props} />;
