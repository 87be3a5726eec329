FIXTURES += build/t/probe build/t/watch
$(eval $(call program,t/probe,$(wildcard t/probe/*.c),-pthread))

build/t/watch: t/probe/watch.py
	install -D $< $@
