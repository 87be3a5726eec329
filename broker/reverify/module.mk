PROGRAMS += build/bin/reverify
$(eval $(call program,bin/reverify,$(wildcard broker/reverify/*.c),))
