import type { Model } from "../../catalog/resolve-model.ts"
import type { V2 } from "./native.ts"

export interface Models {
  /** As last seen: a transform cannot wait. */
  current(): Model[]
  fetch(): Promise<Model[]>
  /** From now on, has the agents worked out again whenever the list changes. */
  follow(): void
}

/** The models that the user can run. The host knows none until its plugins have started. */
export function trackModels({ context, onEvent, register }: V2): Models {
  let models: Model[] = []
  let isFollowing = false
  let updating: Promise<unknown> | undefined

  async function fetch(): Promise<Model[]> {
    const { data } = await context.model.list()
    const listed = data
      .filter((model) => model.enabled !== false)
      .map(({ providerID, id, name }) => ({ provider: providerID, id, name }))
    if (JSON.stringify(listed) === JSON.stringify(models)) return models
    models = listed
    if (isFollowing) await context.agent.reload()
    return models
  }

  function update(): Promise<unknown> {
    updating = fetch().catch(() => undefined)
    return updating
  }

  return {
    current: () => models,
    fetch,
    follow() {
      if (isFollowing) return
      isFollowing = true
      onEvent(({ type }) => type === "model.updated" && update())
      register(context.session.hook("prompt", async () => void (await (models.length > 0 ? updating : update()))))
    },
  }
}
