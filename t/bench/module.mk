# make bench-serve [JOBS=FILE]
# make bench [REPL=BINARY] [JOBS=FILE] [PARTS="distinct training ..."]
#
# JOBS holds valid proofs.  Larger sets than the project's own say more.

PROOFS = $(or $(JOBS),$(firstword $(wildcard \
	    ../shared/proofs/core-proofs.jsonl t/cases/good.jsonl)))

.PHONY: bench bench-serve
bench: setup-bench
	@$(MAKE) -s -j$$(nproc) all
	REPL=$(REPL) t/bench/speed/run.py $(PROOFS) $(PARTS)

bench-serve: all
	t/bench/serve $(PROOFS)
