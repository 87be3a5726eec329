PROGRAMS += build/bin/broker
$(eval $(call program,bin/broker,$(wildcard broker/*.c broker/spawner/*.c),))

.PHONY: bench-broker
bench-broker: all build/t/scripted
	t/bench/broker
