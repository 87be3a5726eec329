# make ceiling   the verifier's own exam (FILES=... adds tables of cases)
.PHONY: ceiling
ceiling: setup-test
	@$(MAKE) -s -j$$(nproc) all
	t/ceiling/run $(FILES)
