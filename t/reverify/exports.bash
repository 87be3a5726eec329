# Exports of the scripted engine, and checkers that stand in for a kernel.

load ../ledger/ledger

# proof ID [WORDS [IMPORT]]: print a job whose export holds its id and the words.
proof() {
	local statement="${3:+import $3$'\n'}theorem t : True :="
	job "$1" "$statement by sorry" "$statement trivial -- judge: $1 ${2:-}"
}

# proofs ID...: print a job for each.
proofs() {
	local id
	for id; do proof "$id"; done
}

# checker FILE [COMMANDS]: write a checker.  After the commands, which have the
# export in $1, it refuses the false canary, and acts on the words that it finds.
checker() {
	cat >"$1" <<-END
		#!/bin/sh
		${2:-}
		has() { grep -q "\$1" "\$file"; }
		file=\$1
		has '"type":7,"value"' && exit 1
		has wrong && { printf '\nno such \033proof\n' >&2; exit 1; }
		has odd && { echo not for me; exit 2; }
		has strange && exit 3
		has fatal && kill -SEGV \$\$
		has slow && exec sleep 600
		has greedy && exec tail /dev/zero
		exit 0
	END
	chmod 755 "$1"
}

again() {
	reverify -j1 --engine "${ENGINE:-$STAGE/t/scripted}" "$@" db
}

# said 1|0: print the ids that the ledger has as confirmed, or as refused.
said() {
	sqlite3 db "SELECT name FROM confirmation c JOIN job j ON j.id = c.job
		WHERE confirmed = $1 ORDER BY 1" | xargs
}

# outline: reduce a report to its headings, its jobs and what became of them.
outline() {
	# shellcheck disable=SC2154
	grep -E '^[A-Z]|^  job |^    now ' <<<"$output" | xargs -d '\n' printf '%s|' | tr -s ' '
}
