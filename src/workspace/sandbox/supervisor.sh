# Runs one task's commands, inside its sandbox. Forking this small process is quick, and the
# sandbox is built only once.
#
# Input: the variables of all commands; then, for each command, a marker, its text and its own
# variables. A NUL byte ends each item, and an empty item ends a list of variables.
# Output: all that the command writes, then a NUL byte, the marker, a three-digit exit code, and 0 if
# no other process is left or else 1.

directory=$1 memory_kb=$2 cpu_seconds=$3 processes=$4

# A hard limit that is already lower stays as it is.
for limit in "-d $memory_kb" "-t $cpu_seconds" "-u $processes" "-c 0"; do
  ulimit $limit 2>/dev/null
done

# Scripts clean up with `kill 0`. Unlike an ignored signal, a handler is not inherited.
trap : HUP INT TERM

read_variables() {
  variables=()
  while IFS= read -r -d '' item && [ -n "$item" ]; do variables+=("$item"); done
}

run() {
  cd "$directory" || exit
  set -- "$BASH" --norc -c "$command" bash
  export "${common[@]}" "${variables[@]}"
  # The pipe is opened anew, or a background Node would make it non-blocking for every command.
  exec "$@" </dev/null >/dev/stdout 2>&1 3<&-
}

# Only the first process of a PID namespace can tell.
alone() { [ $$ = 1 ] && ! kill -0 -1 2>/dev/null; }

read_variables
common=("${variables[@]}")

while IFS= read -r -d '' marker && IFS= read -r -d '' command; do
  read_variables
  (run)
  code=$?
  alone
  printf '\0%s%03d%d' "$marker" "$code" "$?"
done
