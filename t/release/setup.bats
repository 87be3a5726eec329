#!/usr/bin/env bats
# Set-up.  Stand-ins take the place of whatever would install.

load ../helper

setup() {
	cd "$(open_dir)" || return
	mkdir bin mk
	cp "$TOP"/lib/mk/{lean,packages,toolchains} mk
	sed -i "s|^SYSTEM=.*|SYSTEM=$PWD/system|" mk/lean
	for tool in lean sudo micromamba mamba conda elan apt-get; do
		stand_in $tool 'exit 1'
	done
}

stand_in() {
	printf '#!/bin/sh\necho %s "$@" >>%s/calls\n%s\n' "$1" "$PWD" "$2" >"bin/$1"
	chmod +x "bin/$1"
}

user() {
	as_user env PATH="$PWD/bin:/usr/bin:/bin" XDG_DATA_HOME="$PWD/data" "$@"
}

@test "with every package there, nothing is run" {
	run -0 user mk/packages jq make
	assert_output ""
	[ ! -e calls ]
}

@test "who may not install is given one command, for what is missing" {
	run -1 user mk/packages jq no-such-one make no-such-two
	assert_line --regexp "^ +sudo sh -c '.*apt-get install .*-recommends no-such-one no-such-two'$"
	run -1 grep -s ^apt-get calls
}

@test "the user's own Lean is used, and none is installed" {
	stand_in lean "echo $LEAN_ROOT"
	assert_equal "$(user mk/lean)" "$LEAN_ROOT"
	assert_equal "$(<calls)" "lean --print-prefix"
}

@test "else Lean comes from conda-forge, by whichever client works, once" {
	stand_in mamba "ln -s $LEAN_ROOT \"\$5\""
	assert_equal "$(user mk/lean)" "$PWD/data/proofgate/lean-4.33.0"
	assert_equal "$(user mk/lean)" "$PWD/data/proofgate/lean-4.33.0"
	assert_equal "$(cut -d' ' -f1 calls | xargs)" "lean micromamba mamba lean"
	grep -q -- '--override-channels -c conda-forge lean4=4.33.0' calls
}

@test "a half-made Lean is not used, and elan is the last resort" {
	stand_in conda "ln -s $LEAN_ROOT \"\$5\"; exit 1"
	run -1 user mk/lean
	run -1 user mk/lean
	assert_output --partial "could not install Lean"
	stand_in elan "echo $LEAN_ROOT"
	assert_equal "$(user mk/lean)" "$LEAN_ROOT"
}

@test "a compiler that came with Lean is not the one that make uses" {
	mkdir -p official/bin official/lib/lean
	touch official/lib/lean/Init.olean
	stand_in own-cc true
	for tool in clang cc; do
		cp bin/lean official/bin/$tool
	done
	# shellcheck disable=SC2016 # make expands it
	printf 'include Makefile\nsay: ; @$(MAKE) -s -f %s/inner\n' "$PWD" >outer
	# shellcheck disable=SC2016
	echo 'say: ; @echo $(CC)' >inner
	compiler() {
		PATH=$PWD/official/bin:$PWD/bin:$PATH MAKEFLAGS='' \
			make -s -C "$TOP" -f "$PWD/outer" say "$@"
	}
	assert_regex "$(compiler CC=clang)" '^/usr/bin/'
	assert_regex "$(CC='cc -m64' compiler)" '^/usr/bin/.* -m64$'
	assert_equal "$(compiler CC=own-cc)" own-cc
}

@test "make toolchains examines each release that elan installs, and sums up" {
	mkdir -p good/bin bad/bin
	cp bin/lean good/bin
	cp bin/lean bad/bin
	stand_in elan "case \$3 in *:v4.9.0) echo $PWD/good ;; *:v4.8.0) echo $PWD/bad ;; esac"
	# shellcheck disable=SC2016
	stand_in broker 'case $PATH in */good/bin:*) echo "engine   portable" ;; *) exit 111 ;; esac'
	run -111 user mk/toolchains bin/broker 4.8.0 v4.9.0 nightly
	assert_line --regexp '^4.8.0 +FAILED$'
	assert_line --regexp '^v4.9.0 +passed, with the portable engine$'
	assert_line --regexp '^nightly +elan could not install it$'
	run -0 user mk/toolchains bin/broker 4.9.0
}
