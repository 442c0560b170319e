import type { Delivery } from "../../catalog/delivery.ts"
import type { Model } from "../../catalog/resolve-model.ts"
import type { TurnLimits } from "../../catalog/turn-limits.ts"
import { RecentMap } from "../../recent-map.ts"
import { contain } from "../define-plugin.ts"
import type { V1 } from "./native.ts"

const lists = new WeakMap<V1, Promise<Model[]>>()

/** Never call this in the `config` hook: the host answers no request until that has ended. */
export function availableModels(native: V1): Promise<Model[]> {
  const list =
    lists.get(native) ??
    native.input.client.config
      .providers({ throwOnError: true })
      .then(({ data }) =>
        data.providers.flatMap(({ id: provider, models }) =>
          Object.entries(models).map(([id, { name }]) => ({ provider, id, name })),
        ),
      )
  lists.set(native, list)
  return list
}

/** Switches a message to the model that its imported command or agent asks for. */
export function useImportedModels(delivery: Delivery, native: V1, turns: TurnLimits | undefined): void {
  const { agents } = delivery.source.delivered
  if (agents.size === 0 && !turns) return
  // The interface sends its own model with every message. Only a change of it shows that the user chose one.
  const entered = new RecentMap<string, { agent: string; model: string }>()
  const isChosenByFlag = process.argv.some((argument) => /^(-m|--model)(=|$)/.test(argument))

  native.hook("chat.message", (input, { message }) =>
    contain(delivery.host, "choosing a model", async () => {
      const model = input.model ? `${input.model.providerID}/${input.model.modelID}` : ""
      if (entered.get(input.sessionID)?.agent !== message.agent)
        entered.set(input.sessionID, { agent: message.agent, model })
      const isChosen = entered.get(input.sessionID)?.model !== model
      const agent = agents.get(message.agent)
      const isOverruled = isChosen || (isChosenByFlag && !(await delivery.host.session(input.sessionID)).parentId)
      for (const item of [turns?.commandOf(input.sessionID), isOverruled ? undefined : agent]) {
        if (!item?.models.length) continue
        const chosen = delivery.chooseModel(item, await availableModels(native), message.model.providerID)
        if (!chosen) continue
        message.model = { providerID: chosen.provider, modelID: chosen.id }
        return
      }
    })(),
  )
}
