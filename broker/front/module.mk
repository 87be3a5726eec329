PROGRAMS += build/bin/proofgate
$(eval $(call program,bin/proofgate,$(wildcard broker/front/*.c),))
