// The built command, which the plugin imports as text.
declare module "*/tailshare-cli.js" {
  const text: string
  export default text
}
