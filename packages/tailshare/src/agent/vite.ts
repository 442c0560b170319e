/** Hostnames, separated by commas, that Vite accepts besides those in its config. */
export const VITE_HOSTS = "__VITE_ADDITIONAL_SERVER_ALLOWED_HOSTS"

export function withHost(hosts: string | undefined, name: string): string {
  const known = (hosts ?? "").split(",").map((host) => host.trim())
  return [...new Set([...known, name])].filter(Boolean).join(",")
}
