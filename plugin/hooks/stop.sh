#!/bin/sh
# Has Perito review the turn that is ending. It always exits with 0, since 2 would keep Claude from stopping.

told="${CLAUDE_PLUGIN_DATA:-${XDG_STATE_HOME:-$HOME/.local/state}/perito}/said-that-perito-is-missing"

if perito=$(command -v perito); then
  rm -f "$told"
  # What npm puts on the PATH starts Node first. The binary is in a package under that one's, or beside it.
  package=$(readlink -f "$perito" 2>/dev/null)
  for binary in "${package%/launcher.js}"/node_modules/perito-*/perito "${package%/launcher.js}"/../perito-*/perito; do
    if [ -x "$binary" ]; then perito=$binary; fi
  done
  "$perito" hook plugin 2>/dev/null
  exit 0
fi

cat >/dev/null
if [ ! -e "$told" ]; then
  { mkdir -p "${told%/*}" && touch "$told"; } 2>/dev/null
  echo '{"systemMessage":"The Perito plugin reviews nothing, since the perito command is not on the PATH. Install it, and the plugin starts to work."}'
fi
exit 0
