import type { V1 } from "./native.ts"

const TOAST_MS = 12_000

/** Holds messages until the first prompt: a toast sent while the interface is starting is lost. */
export function createNotifier({ input, hook }: V1): (message: string) => void {
  const waiting: string[] = []
  let isWatched = false
  const show = (): void => {
    if (!isWatched || waiting.length === 0) return
    const body = { message: waiting.splice(0).join("\n\n"), variant: "warning", duration: TOAST_MS } as const
    input.client.tui.showToast({ body }).catch(() => undefined)
  }
  hook("chat.message", () => {
    isWatched = true
    show()
  })
  return (message) => {
    waiting.push(message)
    show()
  }
}
