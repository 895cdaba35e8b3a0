/** A modal dialog, open for as long as it is rendered. Esc calls `close`. */
import { type PropsWithChildren, useId, useLayoutEffect, useRef } from "react";

export function Dialog({ title, close, children }: PropsWithChildren<{ title: string; close: () => void }>) {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  useLayoutEffect(() => {
    const shown = dialog.current;
    shown?.showModal();
    // close() gives the focus back, which merely removing the element would not.
    return () => shown?.close();
  }, []);
  return (
    <dialog ref={dialog} aria-labelledby={heading} onClose={close}>
      <h2 id={heading}>{title}</h2>
      {children}
    </dialog>
  );
}

export const Problem = (props: PropsWithChildren) => <div className="problem" role="alert" {...props} />;
