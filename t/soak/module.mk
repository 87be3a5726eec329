# make soak   JOBS mixed jobs on real Lean, undisturbed and then under fire

.PHONY: soak
soak: all
	PATH="$(CURDIR)/build/bin:$$PATH" t/soak/run $(or $(JOBS),20000)
