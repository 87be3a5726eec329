#!/usr/bin/env bats
# Projects on releases of Lean whose formats differ from today's.  The toolchain
# is a stand-in that prints what 4.9 does; t/toolchain/project.bats has the real Lake.
# shellcheck disable=SC2016 # quoted for jq, or for another shell

load ../helper

COMMIT=0123456789abcdef0123456789abcdef01234567

# olean FILE COMMIT: in format 1, which has a commit and no version.
olean() {
	mkdir -p "$(dirname "$1")"
	{ printf 'olean\1%s' "$2" && head -c 64 /dev/zero; } >"$1"
}

setup() {
	cd "$(open_dir)" || return
	export XDG_CACHE_HOME=$PWD/cache
	# With no other Lean to turn to.
	install -D -t alone/libexec "$STAGE/libexec/toolchain"
	ln -s "$STAGE"/{conf,prelude} alone
	mkdir -p old/bin project/.lake/packages/doc-gen/sub
	olean old/lib/lean/Init.olean "$COMMIT"
	cat >old/bin/lean <<-EOF
		#!/bin/sh
		case \$1 in
		--version) echo 'Lean (version 4.9.0-rc1, x86_64-unknown-linux-gnu, commit ${COMMIT:0:12}, Release)' ;;
		--githash) echo $COMMIT ;;
		--print-prefix) echo $PWD/old ;;
		*) echo 'error loading plugin'; exit 1 ;;
		esac
	EOF
	# Like Lake, it writes in each package, and prints paths as it joined them.
	cat >old/bin/lake <<-EOF
		#!/bin/sh -e
		echo "\$1" >>$PWD/calls
		[ "\$1" = env ] || exec $PWD/script
		dependency=\$(jq -er '.packages[] | select(.type == "path").dir' lake-manifest.json)
		ls "\$dependency/lakefile.lean" >/dev/null
		mkdir .lake "\$dependency/.lake"
		echo "LEAN_PATH=././\$dependency/.lake/build/lib:././.lake/build/lib:$PWD/old/lib/lean"
	EOF
	printf '#!/bin/sh\necho argument -DautoImplicit=false\n' >script
	chmod +x old/bin/* script
	# The system's folders come first in a build's PATH, and may lack jq.
	ln -s "$(command -v jq)" old/bin/jq

	echo 'package p where leanOptions := options' >project/lakefile.lean
	echo 'package d' >project/.lake/packages/doc-gen/sub/lakefile.lean
	jq -n '{version: 7, name: "p", lakeDir: ".lake", packagesDir: ".lake/packages",
		packages: [{type: "git", name: "«doc-gen»", subDir: "sub", rev: "0",
			url: "file:///nowhere", configFile: "lakefile.lean"}]}' \
		>project/lake-manifest.json
	olean project/.lake/build/lib/P.olean "$COMMIT"
	olean project/.lake/packages/doc-gen/sub/.lake/build/lib/D.olean "$COMMIT"
}

# shellcheck disable=SC2120 # by way of run
described() {
	PATH=$PWD/old/bin:$PATH alone/libexec/toolchain -C project \
		--engine /bin/true "$@"
}

@test "a project of Lean 4.9 is read, with its old headers, layout and commit" {
	before=$(find project -printf '%p %C@\n')
	run -0 --separate-stderr described
	assert_equal "$(jq -r .pin.lean <<<"$output")" "4.9.0-rc1 ($COMMIT)"
	assert_equal "$(jq -r '.env[-1]' <<<"$output")" \
		"LEAN_PATH=$PWD/project/.lake/packages/doc-gen/sub/.lake/build/lib:$PWD/project/.lake/build/lib:$PWD/old/lib/lean"
	assert_equal "$(jq -c .args <<<"$output")" '["-D","autoImplicit=false"]'
	assert_equal "$(find project -printf '%p %C@\n')" "$before"
}

@test "Lake is asked again only when a lakefile or the manifest has changed" {
	described
	described
	assert_equal "$(xargs <calls)" 'env run'
	echo >>project/.lake/packages/doc-gen/sub/lakefile.lean
	described
	echo >>project/lake-manifest.json
	described
	assert_equal "$(grep -c env calls)" 3
}

@test "an old project that another commit built is refused" {
	find project -name '*.olean' | while read -r file; do
		olean "$file" "${COMMIT%?}f"
	done
	run -111 described
	assert_output --partial "built by Lean of an unknown version (${COMMIT%?}f)"
}

@test "options that Lake will not give are warned of, unless the machine is at fault" {
	printf '#!/bin/sh\nkill -KILL $$\n' >script
	run -111 described
	printf '#!/bin/sh\necho no such field >&2\nexit 1\n' >script
	for _ in first remembered; do
		run -0 described
		assert_output --regexp 'going on without its leanOptions.*no such field'
	done
	run -0 described --no-project-options
	refute_output --partial leanOptions
}

@test "Lake's complaint names the project's own files" {
	rm project/.lake/packages/doc-gen/sub/lakefile.lean
	sed -i 's|^ls .*|ls "$(realpath "$dependency")/lakefile.lean"|' old/bin/lake
	run -111 described
	assert_output --partial "$PWD/project/.lake/packages/doc-gen/sub/lakefile.lean"
}
