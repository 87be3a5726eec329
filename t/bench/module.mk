# make bench-serve [JOBS=FILE]
# make bench [REPL=BINARY] [JOBS=FILE] [PARTS="distinct memory ..."]
# make bench CONTEXT=FILE PARTS=context
# make bench AESOP=PROJECT PARTS=tactic
# make bench BEFORE=CHECKOUT PARTS=change
#
# JOBS holds valid proofs.  Larger sets than the project's own say more.

PROOFS = $(or $(JOBS),$(firstword $(wildcard \
	    ../shared/proofs/core-proofs.jsonl t/cases/good.jsonl)))

.PHONY: bench bench-serve
bench: setup-bench
	@$(MAKE) -s -j$$(nproc) all
	t/bench/speed/run.py $(PROOFS) $(PARTS)

bench-serve: all
	t/bench/serve $(PROOFS)
