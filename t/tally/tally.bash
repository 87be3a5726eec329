# Verdicts made up, and figures read back.

# verdicts JQ-FILTER: print verdicts made of these definitions.
verdicts() {
	jq -nc 'def v($problem_id; $verdict; $reasons): {id: 1, $problem_id,
			$verdict, $reasons, policy: "strict", jail: "namespaces",
			pin: {lean: "4.33.0", hash: "aaaa"}, limits: {cpu: 180, memory: 4096}};
		def yes($p): v($p; "accept"; []);
		def no($p): v($p; "reject"; ["compile_error"]);
		def times($n): . as $v | range($n) | $v;'"$1"
}

# figure JQ-FILTER [OPTION]...: of the report, with rates to four places.
figure() {
	tally --json "${@:2}" 2>/dev/null |
		jq -c "$1"' | walk(if type == "number" then . * 1e4 | round / 1e4 else . end)'
}
