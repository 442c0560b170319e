import { definePlugin } from "@opencode-kit/core"
import type { Job } from "./background.ts"
import { findConfig } from "./config/find.ts"

export default definePlugin({
  name: "remote-sync",
  async setup(host) {
    const place = findConfig(host.directory)
    if (place) await (await import("./start.ts")).start(host, place, import.meta.url)
  },
})

/** The entry of the process that refreshes in the background. The hosts look at the default export alone. */
export async function runJob(job: Job): Promise<void> {
  await (await import("./background.ts")).runJob(job)
}
