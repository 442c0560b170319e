/** In hex. `node:crypto` is slow to load, so that waits for the first call. */
export function sha256(data: string | Uint8Array): string {
  return process.getBuiltinModule("node:crypto").createHash("sha256").update(data).digest("hex")
}
