import { execFileSync, spawn } from "node:child_process"
import { existsSync, mkdirSync, readFileSync } from "node:fs"
import { userInfo } from "node:os"
import { dirname, join } from "node:path"
import { freePort } from "../support/host.ts"
import { atEnd, temporaryFolder, until, write } from "../support/sandbox.ts"

const SSHD = "/usr/sbin/sshd"
export const hasSshd = existsSync(SSHD) && Bun.which("ssh") !== null

/** A real sshd on loopback whose sessions get `home`. Returns a folder with an `ssh` that knows it as "desk". */
export async function startSshd(home) {
  const folder = temporaryFolder()
  const at = (name) => join(folder, name)
  for (const key of ["host", "user"]) execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", at(key)])
  const port = freePort()
  write(folder, {
    sshd_config: `ListenAddress 127.0.0.1:${port}
      HostKey ${at("host")}
      AuthorizedKeysFile ${at("user.pub")}
      AuthenticationMethods publickey
      PidFile none
      StrictModes no
      PermitUserRC no
      SetEnv HOME=${home} PATH=${dirname(Bun.which("node"))}:/usr/bin:/bin\n`,
    known_hosts: `[127.0.0.1]:${port} ${readFileSync(at("host.pub"), "utf8")}`,
    // The last two lines are what people set for their own logins, and would break the bridge if they applied.
    ssh_config: `Host desk
      HostName 127.0.0.1
      Port ${port}
      User ${userInfo().username}
      IdentityFile ${at("user")}
      IdentityAgent none
      UserKnownHostsFile ${at("known_hosts")}
      RequestTTY force
      RemoteCommand false\n`,
    // ssh finds its config through the password database, not HOME.
    "bin/ssh": `#!/bin/sh\nexec ${Bun.which("ssh")} -F ${at("ssh_config")} "$@"\n`,
  })
  // As root, sshd needs the empty folder that its service would have made.
  if (process.getuid() === 0 && process.platform === "linux") mkdirSync("/run/sshd", { recursive: true })
  const sshd = spawn(SSHD, ["-D", "-e", "-f", at("sshd_config")])
  atEnd(() => sshd.kill())
  let log = ""
  sshd.stderr.on("data", (chunk) => (log += chunk))
  await until(() => log.includes("Server listening") || sshd.exitCode !== null)
  if (sshd.exitCode !== null) throw new Error(log)
  return at("bin")
}
