// Preloaded into the installer. From its FAULT_STEP-th change to the disk on, the disk is full; or it is killed there.
const fs = require("node:fs")

const needsSpace = ["mkdirSync", "openSync", "writeFileSync", "fsyncSync", "renameSync", "symlinkSync"]
const isKill = process.env.FAULT === "kill"
let remaining = Number(process.env.FAULT_STEP)

for (const name of isKill ? [...needsSpace, "chmodSync", "rmSync", "rmdirSync", "unlinkSync"] : needsSpace) {
  const real = fs[name]
  fs[name] = (...args) => {
    const isRead = name === "openSync" && args[1] !== "w"
    if (isRead || --remaining > 0) return real(...args)
    if (name === "writeFileSync") real(args[0], args[1].slice(0, args[1].length / 2))
    if (isKill) process.kill(process.pid, "SIGKILL")
    throw Object.assign(new Error("ENOSPC: no space left on device"), { code: "ENOSPC", syscall: name })
  }
}
