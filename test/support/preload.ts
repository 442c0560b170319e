import { afterAll } from "bun:test"
import { cleanUp } from "./sandbox.ts"

// The test runner emits no exit event.
afterAll(cleanUp, 60_000)
