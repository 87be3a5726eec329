# Handing certificates straight to the judge, in both engines.

load ../helper

# made DECLARATION...: print their certificate.
made() {
	"$TOP/t/certificate/build.py" "$@"
}

# ask HEADER PIECES [KEYS]: judge the certificate on standard input, and print
# the verdict, its reasons and its message.  The two engines must agree.
ask() {
	local engine requests said=()
	requests=$(
		jq -nc --arg cmd "$1" "{\$cmd, prepare: true, statement: $2}"
		echo
		jq -Rsc "{env: 0, certificate: .} + ${3:-{\}}"
	)
	for engine in engine portable; do
		said+=("$("$STAGE/libexec/$engine" ${LACKS+"--lacks=$LACKS"} <<<"$requests" |
			jq -r 'select(.env == null or .valid == false) |
			[.verdict] + .reasons + [.messages[].data] | join(" ")')")
	done
	[ "${said[0]}" = "${said[1]}" ] || said=("the engines disagree")
	echo "${said[0]}"
}

# judge HEADER STATEMENT DECLARATION...: the same for one target, "theorem t".
judge() {
	made "${@:3}" | ask "$1" "[$(piece target "theorem t$2 := sorry")]" "${KEYS:-}"
}

piece() {
	jq -nc --arg role "$1" --arg text "$2" '{$role, $text}'
}
