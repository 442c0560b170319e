const NEWLINE = 0x0a

/**
 * The lines of a byte stream, with undefined in place of each that is longer than `maxBytes`.
 * `readline` will not do: it has no limit, and also ends a line at U+2028, which JSON leaves unescaped.
 */
export async function* readLines(input: AsyncIterable<Buffer>, maxBytes: number): AsyncGenerator<string | undefined> {
  let parts: Buffer[] = []
  let length = 0
  const add = (part: Buffer): void => {
    length += part.length
    if (length <= maxBytes) parts.push(part)
  }
  const take = (): string | undefined => {
    const line = length <= maxBytes ? Buffer.concat(parts).toString() : undefined
    parts = []
    length = 0
    return line
  }
  for await (const chunk of input) {
    let start = 0
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      add(chunk.subarray(start, end))
      yield take()
      start = end + 1
    }
    add(chunk.subarray(start))
  }
  if (length > 0) yield take()
}
