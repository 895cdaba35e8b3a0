/** Importing a file. `tabq import` decides how it is read. */
import { z } from "zod";
import { cli } from "../core/cli";
import { route } from "../core/route";
import { Duration, InTab, Text, When } from "../core/text";
import { Flag, Id, ImportPreview } from "./schemas";

const previewItems = 200;

const Options = z.strictObject({
  name: Text.regex(/^[^\0]{1,255}$/, "give a file's name")
    .describe("The file's name. With its content, it gives the format.")
    .optional(),
  format: z.enum(["md", "text", "jsonl", "json"]).optional(),
  split: z.enum(["tasks", "headings", "lists", "lines", "paragraphs", "rules"]).optional(),
  preamble: Flag.describe("Puts the file's opening prose before each item."),
  park: Flag,
  front: Flag,
  at: When.optional(),
  in: Duration.optional(),
});

/** The arguments for `tabq import`. Each is `--option=value`, so that no value is read as an option. */
function wordsOf({ at, in: delayMs, ...rest }: z.output<typeof Options>): string[] {
  const options = { ...rest, at: at?.toISOString(), in: delayMs === undefined ? undefined : `${delayMs}ms` };
  return Object.entries(options).flatMap(([option, value]) =>
    typeof value === "string" ? `--${option}=${value}` : value ? `--${option}` : [],
  );
}

// These are not tabRoute()s, as the tab need not exist.
const upload = { params: InTab, query: Options, upload: true } as const;

export const importRoutes = [
  route(
    "post /tabs/{tab}/import",
    {
      ...upload,
      summary: "Add a file's items, as tabq import does. A file that holds commands is refused",
      reply: z.object({ ids: z.array(Id), notes: z.string() }),
    },
    async ({ params, query, file }) => {
      const { stdout, stderr } = await cli("import", params.tab, [...wordsOf(query), "-"], { input: file });
      return { ids: (stdout.match(/^\d+/gm) ?? []).map(Number), notes: stderr };
    },
  ),

  route(
    "post /tabs/{tab}/import/preview",
    { ...upload, summary: `What that would add, with the first ${previewItems} items`, reply: ImportPreview },
    async ({ params, query, file }) => {
      const words = [...wordsOf(query), "--dry-run", "--json", "-"];
      const { stdout } = await cli("import", params.tab, words, { input: file });
      const { items, ...plan } = JSON.parse(stdout) as ImportPreview;
      return ImportPreview.parse({ ...plan, items: items.slice(0, previewItems), count: items.length });
    },
  ),
];
