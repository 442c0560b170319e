/** A build-time macro: a library as the text of one CommonJS module. */
export function librarySource(name: string): string {
  const entry = Bun.resolveSync(name, import.meta.dir)
  // Bun.build cannot be called from inside a build.
  const build = Bun.spawnSync([process.execPath, "build", entry, "--format=cjs", "--minify"])
  if (!build.success) throw new Error(`${name} could not be bundled: ${build.stderr}`)
  return build.stdout.toString()
}
