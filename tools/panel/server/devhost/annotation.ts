/** Turns an annotation into a prompt. An annotation is a comment on a web page, sent by the program devhost. */
import { cleanPrompt, printable } from "tabq";
import { z } from "zod";
import { Prompt } from "../core/text";

export const ColorScheme = z.enum(["light", "dark"]);
export type ColorScheme = z.output<typeof ColorScheme>;

/** Unknown fields are kept, so that devhost's front end gets back every field that it sent. */
export const Annotation = z.looseObject({
  comment: z.string(),
  url: z.string(),
  title: z.string().default(""),
  stackName: z.string().default(""),
  submittedAt: z.number().default(0),
  markers: z.array(z.looseObject({})).default([]),
});
export type Annotation = z.output<typeof Annotation>;

export const NewAnnotation = Annotation.extend({ comment: Prompt });

/** Marker fields that are left out of the prompt, as they are long or repeat other fields. */
const redundant = ["markerNumber", "computedStylesObj"];

/** Returns one line for each field. Text from the page stays on its line, so it cannot pose as the request. */
function fieldLines(fields: object): string[] {
  return Object.entries(fields)
    .filter(([name, value]) => value !== "" && value !== null && !redundant.includes(name))
    .map(([name, value]) => `- ${name}: ${typeof value === "string" ? value : JSON.stringify(value)}`)
    .map((line) => printable(line.replace(/\s+/g, " ")));
}

export function renderPrompt({ comment, url, title, stackName, markers }: Annotation): string {
  const sections = [
    ["Someone annotated a page of this project in their browser. Make the change that they ask for."],
    ["## Request", "", comment],
    ["## Page", "", ...fieldLines({ url, title, stack: stackName })],
    ...markers.map((marker, index) => {
      const number = typeof marker.markerNumber === "number" ? marker.markerNumber : index + 1;
      return [`## Marker #${number}`, "", ...fieldLines(marker)];
    }),
  ];
  return cleanPrompt(sections.map((lines) => lines.join("\n")).join("\n\n"));
}
