# make mutants   remove each defence in turn (M=REGEX for some), in a copy
.PHONY: mutants
mutants: setup-test
	@$(MAKE) -s -j$$(nproc) fixtures
	t/mutants/run '$(M)'
