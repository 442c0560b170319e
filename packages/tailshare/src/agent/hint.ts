export const HINT =
  "The user may be on another device, where localhost links do not open. To give them a link to a local server, " +
  "run `tailshare share <port>` and pass on the URL that it prints. Keep using localhost in code and commands."
