#!/bin/sh
if grep -q 'git push.*--force'; then
  echo '{"permissionDecision":"deny","permissionDecisionReason":"Open a pull request instead."}'
fi
