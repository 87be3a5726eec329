# make soak   JOBS mixed jobs on real Lean, undisturbed and then under fire

JOBS ?= 20000

.PHONY: soak
soak: all
	PATH="$(CURDIR)/build/bin:$$PATH" t/soak/run $(JOBS)
