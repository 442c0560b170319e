import type { V2 } from "./native.ts"

// The model gets the message's text, and some providers refuse an empty one.
const FOR_THE_MODEL = "(The user was shown a notice. It needs no answer.)"

/** 2.x gives plugins no toast, but it shows a synthetic message's description in the conversation. */
export function createNotifier({ context, register }: V2): (message: string) => void {
  const waiting: string[] = []
  let isHooked = false

  async function show({ sessionID }: { sessionID: string }): Promise<void> {
    if (waiting.length === 0 || (await context.session.get({ sessionID })).parentID) return
    for (const description of waiting.splice(0)) {
      await context.session.synthetic({ sessionID, text: FOR_THE_MODEL, description, resume: false })
    }
  }

  return (message) => {
    waiting.push(message)
    if (!isHooked) register(context.session.hook("prompt", (prompt) => show(prompt).catch(() => undefined)))
    isHooked = true
  }
}
