/** The buttons that page through a long queue. */
import { ChevronFirst, ChevronLast, ChevronLeft, ChevronRight, type LucideIcon } from "lucide-react";
import type { View } from "../../server/v1/schemas";
import { IconButton } from "../controls/IconButton";
import { pageSize } from "../lib/live";

/** `turnTo` asks for the page of items that starts at `offset`. */
export type PagedProps = { view: View; showPage: (offset: number) => void };

export const pageOf = (position: number) => Math.floor(Math.max(0, position - 1) / pageSize) * pageSize;

export function Pager({ view: { offset, item_count: total }, showPage }: PagedProps) {
  const button = (label: string, icon: LucideIcon, position: number) => {
    const to = pageOf(Math.min(position, total));
    // Not `disabled`, which would drop the keyboard's focus on the last page.
    return <IconButton {...{ label, icon }} aria-disabled={to === offset} onClick={() => showPage(to)} />;
  };
  return (
    <nav className="pager" aria-label="Pages">
      {button("First page", ChevronFirst, 1)}
      {button("Previous page", ChevronLeft, offset)}
      <span>
        {(offset + 1).toLocaleString("en")}–{Math.min(offset + pageSize, total).toLocaleString("en")}
      </span>
      {button("Next page", ChevronRight, offset + pageSize + 1)}
      {button("Last page", ChevronLast, total)}
    </nav>
  );
}
