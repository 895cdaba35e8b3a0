/**
 * Keeps a click from acting on what the person has not seen yet.
 *
 * A control that changes a tab names its target in `data-target`. For a moment after it appears, moves, gets
 * another target, is uncovered or is clicked, it has `aria-disabled` and refuses clicks, those of the keyboard too.
 */

/** The usual limit of a double click, and about the time that it takes to notice a change. */
export const guardMs = 500;

const seen = new WeakMap<HTMLElement, string>();
const timers = new WeakMap<HTMLElement, number>();

function block(control: HTMLElement): void {
  control.setAttribute("aria-disabled", "true");
  clearTimeout(timers.get(control));
  timers.set(
    control,
    window.setTimeout(() => control.removeAttribute("aria-disabled"), guardMs),
  );
}

/** Returns a control's position. Uses offsets, so that scrolling or dragging does not count as a move. */
function placeOf(control: HTMLElement): string {
  let [left, top] = [0, 0];
  for (let at: Element | null = control; at instanceof HTMLElement; at = at.offsetParent) {
    left += at.offsetLeft;
    top += at.offsetTop;
  }
  return `${left} ${top}`;
}

function blockChanged(): void {
  const dialog = document.querySelector("dialog[open]");
  for (const control of document.querySelectorAll<HTMLElement>("[data-target]")) {
    const covered = dialog !== null && !dialog.contains(control);
    const state = `${control.dataset.target} ${placeOf(control)} ${covered}`;
    if (seen.get(control) !== state) block(control);
    seen.set(control, state);
  }
}

function onClick(event: MouseEvent): void {
  const control = (event.target as Element).closest<HTMLElement>("[data-target]");
  if (!control) return;
  // The first half of a double click may have closed something that lay over this control.
  if (!control.hasAttribute("aria-disabled") && event.detail < 2) return block(control);
  event.preventDefault();
  event.stopPropagation();
  control.animate({ opacity: [0.3, 1] }, guardMs);
}

export function guardClicks(): void {
  const changes = { subtree: true, childList: true, characterData: true };
  const attributeFilter = ["data-target", "hidden", "open"];
  new MutationObserver(blockChanged).observe(document.body, { ...changes, attributeFilter });
  addEventListener("resize", blockChanged);
  addEventListener("click", onClick, { capture: true });
}
