# Runs one task's commands, inside its sandbox. Forking this small process is quick, and the
# sandbox is built only once.
#
# Input: a marker and a command, each ended by a NUL byte.
# Output: all that the command writes, then a NUL byte, the marker and a three-digit exit code.

directory=$1 memory_kb=$2 cpu_seconds=$3 processes=$4

# A hard limit that is already lower stays as it is.
for limit in "-d $memory_kb" "-t $cpu_seconds" "-u $processes" "-c 0"; do
  ulimit $limit 2>/dev/null
done

# Scripts clean up with `kill 0`. Unlike an ignored signal, a handler is not inherited.
trap : HUP INT TERM

while IFS= read -r -d '' marker && IFS= read -r -d '' command; do
  # The pipe is opened anew, or a background Node would make it non-blocking for every command.
  cd "$directory" && "$BASH" --norc -c "$command" bash </dev/null >/dev/stdout 2>&1 3<&-
  printf '\0%s%03d' "$marker" "$?"
done
