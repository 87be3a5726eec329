FIXTURES += build/t/scripted
$(eval $(call program,t/scripted,$(wildcard t/scripted/*.c),-pthread))
