PROGRAMS += build/bin/tally
$(eval $(call program,bin/tally,$(wildcard broker/tally/*.c),-lm))
