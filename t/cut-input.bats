#!/usr/bin/env bats
# Half a plan means that lexgate died, and is never held against the job.

load helper
load relay/helper

# judges_what_is_whole COMMAND...: it reads plans, and writes verdicts.
judges_what_is_whole() {
	scripted whole '' >first
	scripted half '' >second
	for bytes in 1 60 -2; do
		run -111 --separate-stderr "$@" < <(cat first && head -c "$bytes" second)
		assert_equal "$(outcomes <<<"$output")" 'whole accept'
		assert_regex "${stderr-}" 'line 2 is cut short'
	done
	run -0 --separate-stderr "$@" < <(head -c -1 second)
	assert_equal "$(outcomes <<<"$output")" 'half accept'
	run -1 --separate-stderr "$@" < <(head -c 60 second && printf '\njunk')
	assert_equal "$(outcomes <<<"$output")" $'1 error bad_job\n2 error bad_job'
}

@test "broker judges the plans before a cut one, and exits 111" {
	judges_what_is_whole broker "${SCRIPTED[@]}" -kj1
	run -111 as_user broker "${SCRIPTED[@]}" -j1 < <(head -c 60 second)
	assert_output --partial 'line 1 is cut short'
}

@test "so does a submitter" {
	server 0
	machine one -j1
	judges_what_is_whole submit -k
}
