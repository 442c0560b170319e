/** A Map that forgets its least recently written entries, for per-session state in a server that runs for weeks. */
export class RecentMap<Key, Value> extends Map<Key, Value> {
  readonly #capacity: number

  constructor(capacity = 1000) {
    super()
    this.#capacity = capacity
  }

  override set(key: Key, value: Value): this {
    this.delete(key)
    super.set(key, value)
    if (this.size > this.#capacity) this.delete(this.keys().next().value as Key)
    return this
  }
}
