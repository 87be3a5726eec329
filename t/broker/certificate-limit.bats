#!/usr/bin/env bats
# Broker lets no certificate through that a judge would not read.

load ../helper
load broker

@test "a limit above what a judge reads is lowered to that, with a warning" {
	judge 'plan("a"; "certificate=257")' -j1 --certificate 1024
	assert_status 0
	assert_outcomes 'a undecided output_too_large'
	assert_every '.messages[0].data | contains("256 MiB of certificate")'
	assert_said 'certificate 1024: using 256'
	run -0 --separate-stderr broker "${SCRIPTED[@]}" --certificate 257 --print-settings
	assert_equal "$(jq .limits.certificate <<<"$output")" 256
	broker "${SCRIPTED[@]}" --certificate 256 --print-settings 2>"$ERR"
	run ! said certificate
}
