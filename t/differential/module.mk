# make fuzz-differential    lexgate's lexer against Lean's parser, at length

DIFFERENTIAL_CASES	?= 100000
DIFFERENTIAL_SEED	?= 1
FUZZ			+= fuzz-differential

.PHONY: fuzz-differential
fuzz-differential: build/bin/lexgate build/conf
	PATH=$(CURDIR)/build/lean/bin:$$PATH t/differential/run $< \
	    $(DIFFERENTIAL_CASES) $(DIFFERENTIAL_SEED)
