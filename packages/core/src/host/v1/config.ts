import type { PermissionConfig } from "./permission-config.ts"

/** The parts of 1.x's config that core touches. Its maps may be shared between projects: replace them, never edit them. */
export interface V1Config {
  agent?: Record<string, V1Agent | undefined>
  command?: Record<string, object | undefined>
  mcp?: Record<string, object | undefined>
  skills?: { paths?: string[] }
  permission?: PermissionConfig
}

export interface V1Agent {
  permission?: PermissionConfig
  [field: string]: unknown
}
