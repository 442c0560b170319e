import type { Registration, Transform } from "@opencode/plugin/promise/registration"
import type { V2 } from "./native.ts"

export interface LatePhase {
  /** Adds a transform that runs after the user's config has been applied. */
  add<Editor>(transform: Transform<Editor>, callback: (editor: Editor) => void): void
  /** Resolves once every transform is in its place. Call it only after the host has started its plugins. */
  settle(): Promise<void>
}

/**
 * Transforms run in the order of their registration, and the host registers the user's config after every plugin's
 * set-up. To come last, a transform must be registered again once that has happened.
 */
export function latePhase({ context, onEvent, register }: V2): LatePhase {
  const movers: (() => Promise<void>)[] = []
  let moving = Promise.resolve()
  let hasMoved = false
  let isStarted = false

  function moveAll(): Promise<void> {
    hasMoved = true
    moving = moving.then(() => Promise.all(movers.map((move) => move()))).then(ignore, ignore)
    return moving
  }

  function settle(): Promise<void> {
    if (isStarted) return moving
    isStarted = true
    return moveAll()
  }

  onEvent(({ type }) => {
    if (type === "plugin.updated") isStarted = true
    // The first change that the host announces comes in time for the first listing that a client asks for.
    if (type === "plugin.updated" || (!hasMoved && type.endsWith(".updated"))) void moveAll()
  })
  register(context.session.hook("prompt", settle))

  return {
    settle,
    add(transform, callback) {
      let current: Registration | undefined
      movers.push(async () => {
        const previous = current
        let own: Registration | undefined
        // While two are registered, only one may act.
        own = await transform((editor) => (own === current ? callback(editor) : undefined))
        current = own
        await previous?.dispose()
      })
    },
  }
}

function ignore(): void {}
