import { sharedProject } from "../registry.ts"
import type { V1 } from "./native.ts"

const TOAST_MS = 15_000

/** Holds messages until the first prompt: a toast sent while the interface is starting is lost. */
export function createNotifier(native: V1): (message: string) => void {
  const { client, directory } = native.input
  const waiting: string[] = []
  let isWatched = false

  function show(): void {
    if (!isWatched || waiting.length === 0) return
    // A toast replaces the one on the screen, which may be another plugin's.
    const { toast } = sharedProject({ directory, native })
    toast.messages = [...(Date.now() < toast.until ? toast.messages : []), ...waiting.splice(0)]
    toast.until = Date.now() + TOAST_MS
    const body = { message: toast.messages.join("\n\n"), variant: "warning", duration: TOAST_MS } as const
    client.tui.showToast({ body }).catch(() => undefined)
  }

  native.hook("chat.message", () => {
    isWatched = true
  })
  // By now the prompt is on the screen. One that is drawn after the toast can cover the toast's first lines.
  native.hook("chat.params", show)
  return (message) => {
    waiting.push(message)
    show()
  }
}
