/** One piece of a tool's result: text, an image or a file. */
export interface Content {
  type: string
  text?: string
}

export function contentText(content: readonly Content[]): string {
  return content.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n")
}

/** Swaps all the text and keeps the rest. */
export function withText(content: readonly Content[], text: string): Content[] {
  return [{ type: "text", text }, ...content.filter((part) => part.type !== "text")]
}
