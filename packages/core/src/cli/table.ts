export function formatTable(rows: string[][], indent = ""): string {
  const printableRows = rows.map((row) => row.map(printable))
  const widths: number[] = []
  for (const row of printableRows) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, cell.length)
  }
  const padded = printableRows.map((row) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)))
  return padded.map((row) => indent + row.join("  ").trimEnd()).join("\n")
}

/** Spells out control and invisible characters, so that a file's text cannot redraw the terminal or hide in it. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Cf}]/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`)
}
