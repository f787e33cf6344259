#!/bin/sh
# Has Perito review the turn that is ending. It always exits with 0, since 2 would keep Claude from stopping.

told="${CLAUDE_PLUGIN_DATA:-${XDG_STATE_HOME:-$HOME/.local/state}/perito}/said-that-perito-is-missing"

if command -v perito >/dev/null 2>&1; then
  rm -f "$told"
  perito hook plugin 2>/dev/null
  exit 0
fi

cat >/dev/null
if [ ! -e "$told" ]; then
  { mkdir -p "${told%/*}" && touch "$told"; } 2>/dev/null
  echo '{"systemMessage":"The Perito plugin reviews nothing, since the perito command is not on the PATH. Install it, and the plugin starts to work."}'
fi
exit 0
