PROGRAMS += build/bin/broker
$(eval $(call program,bin/broker,$(wildcard broker/*.c broker/spawner/*.c),))
